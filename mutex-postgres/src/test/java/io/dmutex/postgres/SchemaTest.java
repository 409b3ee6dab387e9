package io.dmutex.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexUnavailableException;
import io.dmutex.internal.MutexClients;
import io.dmutex.spi.Finding;
import java.io.IOException;
import java.io.InputStream;
import java.sql.Connection;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Who creates the schema, and what a role needs in it. */
class SchemaTest extends PostgresTestBase {
  @Test
  void aRoleWithoutRightsIsToldWhatToRunAndThenNeedsNoMore() throws Exception {
    MutexClient client = connect(newRole());
    assertRefused(client, "permission denied", "io/dmutex/postgres/schema.sql", "grant usage");

    sql(file());
    assertRefused(client, "permission denied", "grant usage on schema " + schema);

    sql(
        file()
            .lines()
            .filter(line -> line.startsWith("--   grant"))
            .map(line -> line.substring(2).replace("to app", "to #"))
            .collect(Collectors.joining()));
    // A login from before the grants may still be under way, and its refusal ends the next call.
    Throwable refusal = catchThrowable(() -> client.admin().inspect("a"));
    if (refusal != null) {
      assertThat(refusal).hasMessageContaining("permission denied");
    }
    assertHandsOver(client, client, "a");
    Hold hold = client.mutex("a").acquire(PATIENCE);
    Connection transaction = transaction();
    value(transaction, "select set_config('role', '" + schema + "', true)");
    PostgresFence.check(transaction, hold);
    transaction.commit();
    assertThat(client.admin().breakHold("a", hold.id())).isTrue();
    assertThat(MutexClients.check(client)).allMatch(found -> found.verdict() == Finding.Verdict.OK);
  }

  @Test
  void aRoleThatWasGivenAnEmptySchemaFillsIt() throws Exception {
    String uri = newRole();
    sql("create schema # authorization #");

    assertThat(connect(uri).mutex("a").acquire(PATIENCE).isValid()).isTrue();
  }

  @Test
  void theFileMayRunAgainUnderAHold() throws Exception {
    MutexClient client = client();
    Hold hold = client.mutex("a").acquire(PATIENCE);

    sql(file());

    assertThat(client.mutex("a").tryAcquire()).isEmpty();
    hold.close();
  }

  @Test
  void aFileThatWasRenamedByAPlainReplacementStillNotifies() throws Exception {
    sql(file());
    Hold hold = client("lease=1h").mutex("a").acquire(PATIENCE);
    CompletableFuture<Hold> next = queue(client("lease=1h"), "a");
    awaitSubscriptions(2);
    CompletableFuture<Hold> last = queue(client("lease=1h"), "a");
    awaitSubscriptions(3);

    hold.close();

    get(next).close();
    assertThat(get(last).isValid()).isTrue();
  }

  @Test
  void aNewerSchemaIsNeitherUsedNorOverwritten() throws Exception {
    sql(file().replace("as $$ select 1 $$", "as $$ select 2 $$"));

    assertRefused(client(), "has version 2", "release of mutex-postgres");
    assertThatThrownBy(() -> sql(file())).hasMessageContaining("later version");
  }

  @Test
  void aSchemaWithTheApplicationsTablesIsLeftAlone() {
    sql("create schema #; create table #.leases (tenant text)");

    assertRefused(client(), "has other tables");
  }

  private static void assertRefused(MutexClient client, String... words) {
    // A wait without a limit shows that the refusal is final.
    assertThatThrownBy(() -> client.mutex("a").acquire())
        .isInstanceOf(MutexUnavailableException.class)
        .hasMessageContainingAll(words);
  }

  private String file() throws IOException {
    try (InputStream in = PostgresFence.class.getResourceAsStream("schema.sql")) {
      return new String(in.readAllBytes(), UTF_8).replace("dmutex", schema);
    }
  }
}
