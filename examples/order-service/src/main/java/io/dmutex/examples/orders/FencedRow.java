package io.dmutex.examples.orders;

import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.jdbc.core.simple.JdbcClient;

/**
 * A row that only the newest holder of its lock can write. A holder stamps its token on the row
 * before reading, and writes only where the stamp is still its own. If it is paused in between and
 * the lock moves on, its successor's stamp makes the late write miss.
 *
 * <p>Tables and columns come from this program's constants, never from a request.
 */
record FencedRow(JdbcClient db, String table, String id, long token) {
  /** Call this outside any transaction, so that the stamp is committed at once. */
  static FencedRow stamp(JdbcClient db, String table, String id, long token) {
    int rows =
        db.sql("update " + table + " set fence = ? where id = ? and fence <= ?")
            .params(token, id, token)
            .update();
    FencedRow row = new FencedRow(db, table, id, token);
    if (rows == 0) {
      row.read("fence", Long.class); // Throws if there is no such row.
      throw row.superseded();
    }
    return row;
  }

  <T> T read(String column, Class<T> type) {
    return db.sql("select " + column + " from " + table + " where id = ?")
        .param(id)
        .query(type)
        .single();
  }

  void write(String column, Object value) {
    int rows =
        db.sql("update " + table + " set " + column + " = ? where id = ? and fence = ?")
            .params(value, id, token)
            .update();
    if (rows == 0) {
      throw superseded();
    }
  }

  private OptimisticLockingFailureException superseded() {
    return new OptimisticLockingFailureException("A newer holder has stamped a row of " + table);
  }
}
