package io.dmutex.testkit.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class PostgresReplicationTest {
  @Test
  void aFailoverLosesWhatTheStandbyLacksAndTheOldPrimaryCanFollow() {
    try (PostgresReplication servers = PostgresReplication.start()) {
      PostgresServer first = servers.primary();
      first.sql("create table notes as select 'kept' as note");
      servers.pauseReplication();
      first.sql("insert into notes values ('lost')");
      first.freeze();
      assertThatThrownBy(() -> DriverManager.getConnection(first.jdbcUrl() + "&loginTimeout=0.3"))
          .isInstanceOf(SQLException.class);

      servers.failOver();

      assertThat(first.isRunning()).isFalse();
      assertThat(servers.primary().sql("select note from notes")).containsExactly("kept");
      servers.rebuildStandby();
      assertThat(first.sql("select pg_is_in_recovery(), note from notes"))
          .containsExactly("t", "kept");
    }
  }
}
