package io.dmutex.examples.orders;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import java.time.Duration;
import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.support.TransactionTemplate;

/** Moves money, using the client directly instead of the annotation. */
@Service
class Accounts {
  private final MutexClient locks;
  private final JdbcClient db;
  private final TransactionTemplate transaction;

  Accounts(MutexClient locks, JdbcClient db, TransactionTemplate transaction) {
    this.locks = locks;
    this.db = db;
    this.transaction = transaction;
  }

  /** Returns false if the money is not there. Opposite transfers cannot deadlock. */
  boolean transfer(String from, String to, long amount) throws InterruptedException {
    return locks
        .allOf(List.of("account:" + from, "account:" + to))
        .call(Duration.ofSeconds(20), hold -> move(hold, from, to, amount));
  }

  private boolean move(Hold hold, String from, String to, long amount) {
    FencedRow payer = FencedRow.stamp(db, "accounts", from, hold.fencingToken("account:" + from));
    FencedRow payee = FencedRow.stamp(db, "accounts", to, hold.fencingToken("account:" + to));
    if (payer.read("balance", Long.class) < amount) {
      return false;
    }
    transaction.executeWithoutResult(
        status -> {
          payer.write("balance", payer.read("balance", Long.class) - amount);
          payee.write("balance", payee.read("balance", Long.class) + amount);
        });
    return true;
  }
}
