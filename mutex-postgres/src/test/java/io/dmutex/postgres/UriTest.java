package io.dmutex.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexUnavailableException;
import io.dmutex.testkit.internal.Uris;
import io.dmutex.testkit.proxy.Ports;
import io.dmutex.testkit.server.PostgresServer;
import io.dmutex.testkit.tls.Certificates;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** URIs as people have them, and what a bad one says. */
class UriTest extends PostgresTestBase {
  @Test
  void everyFormLeadsToTheSameLock() throws Exception {
    sql("create role # superuser login password 'a b+c@/'");
    client().mutex("a").acquire(PATIENCE);

    for (String form :
        new String[] {
          "postgresql://USER:a%20b+c%40%2F@HOST/postgres",
          "POSTGRES://USER:a%20b+c@%2F@HOST/postgres/?sslmode=disable&connect_timeout=9",
          "postgresql://USER@HOST/postgres?password=a%20b+c@/&target_session_attrs=read-write",
          "postgresql://USER:a%20b+c%40%2F@DEAD, HOST/postgres?channel_binding=prefer",
          "postgresql://USER:a%20b+c%40%2F@HOST,HOST/postgres",
          "jdbc:postgresql://HOST/postgres?user=USER&password=a+b%2Bc@/&currentSchema=app",
          "jdbc:postgresql://DEAD,HOST/postgres?user=USER&password=a+b%2Bc@/&loginTimeout=9"
              + "&targetServerType=secondary&preferQueryMode=simple&binaryTransfer=false"
        }) {
      try (MutexClient client = PostgresMutexBuilder.fromUri(own(fill(form))).build()) {
        assertThat(client.mutex("a").tryAcquire()).as(form).isEmpty();
      }
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          postgresql://u:hunter2@h/d?leas=3s                    | Unknown option "leas"
          postgresql://u:hunter2@h/d?PGHOST=x                   | Unknown option "pghost"
          jdbc:postgresql://h/d?password=x&hunter2              | write '&' in a value as %26
          jdbc:postgresql://h/d;user=u;password=hunter2         | begin with '?'
          jdbc:postgresql://h/d&password=hunter2                | begin with '?'
          jdbc:postgresql://h/d?user=u;password=hunter2         | joined by '&'
          postgresql://u:hunter2/x@h/d                          | write '/' as %2F
          postgresql://u:hunter2/d                              | must be a number
          postgresql://u:hunter2@h/d?schema=a;drop              | schema must be
          postgresql://u:hunter2@h/d?fence-timeout=0s           | fence-timeout must be between
          postgresql://u@h/d?password-file=hunter2              | no such file
          redis://:hunter2@h                                    | must start with postgresql://
          """)
  void aBadUriNamesTheCauseAndNoSecret(String uri, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> PostgresMutexBuilder.fromUri(uri))
        .withMessageContaining(message)
        .withMessageNotContaining("hunter2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          postgresql://postgres:hunter2@HOST/postgres                 | authentication failed
          postgresql://postgres:hunter2@DEAD,HOST/postgres            | authentication failed
          postgresql://hunter2@HOST/postgres                          | no password was provided
          postgresql://postgres:SECRET@HOST/absent                    | "absent" does not exist
          postgresql://postgres:SECRET@HOST/postgres?sslmode=require  | does not support SSL
          postgresql://postgres:SECRET@HOST/postgres?sslmode=yes      | Invalid sslmode
          postgresql://postgres:SECRET@HOST/postgres?schema=user      | cannot be created
          """)
  void aRefusalEndsEvenAWaitWithoutALimitAndShowsNoSecret(String uri, String message) {
    MutexClient client = connect(fill(uri));

    assertThatThrownBy(() -> client.mutex("a").acquire())
        .isInstanceOf(MutexUnavailableException.class)
        .hasMessageContainingAll(message, server.address())
        .hasMessageNotContainingAny("hunter2", server.password());
    assertThat(client.toString()).doesNotContain("hunter2", server.password());
  }

  @Test
  void aPasswordFileIsReadForEachConnection(@TempDir Path folder) throws Exception {
    sql("create role # superuser login password 'first'");
    Path file = Files.writeString(folder.resolve("password"), "first\n");
    MutexClient client =
        connect(own(fill("postgresql://USER@HOST/postgres")), "password-file=" + Uris.escape(file));
    Hold hold = client.mutex("a").acquire(PATIENCE);

    sql("alter role # password 'second'");
    Files.writeString(file, "second\n");
    endConnections();

    client.mutex("b").acquire(PATIENCE);
    hold.close();
  }

  @Test
  void tlsChecksTheCertificateAndItsName() throws Exception {
    Certificates certificates = closing(Certificates.forHosts("127.0.0.1"));
    PostgresServer secure = closing(PostgresServer.builder().tls(certificates).start());
    String strangers = Uris.escape(closing(Certificates.create()).caFile());

    assertHandsOver(connect(secure.uri()), connect(secure.jdbcUrl()), "a");
    assertThatThrownBy(
            () -> connect(secure.uri().replace("127.0.0.1", "localhost")).mutex("a").acquire())
        .hasMessageContaining("could not be verified");
    assertThatThrownBy(
            () ->
                connect(secure.uri().replaceFirst("sslrootcert=.*", "sslrootcert=" + strangers))
                    .mutex("a")
                    .acquire())
        .hasMessageContaining("SSL error");
  }

  private String fill(String form) {
    return form.replace("USER", schema)
        .replace("SECRET", server.password())
        .replace("DEAD", Ports.LOOPBACK + ":" + Ports.free())
        .replace("HOST", server.address());
  }
}
