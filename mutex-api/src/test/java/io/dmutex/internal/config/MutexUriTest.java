package io.dmutex.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.dmutex.MutexClient;
import java.net.URLEncoder;
import java.time.Duration;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.NotEmpty;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MutexUriTest {
  @Test
  void readsEveryPart() {
    MutexUri uri = MutexUri.parse("redis://app:pw@h1:7001,h2,[::1]:7003/a/b?lease=3s&prefix=");
    assertThat(uri.scheme()).isEqualTo("redis");
    assertThat(uri.user()).contains("app");
    assertThat(uri.password()).contains("pw");
    assertThat(uri.addresses(6379)).hasToString("[h1:7001, h2:6379, [::1]:7003]");
    assertThat(uri.path()).isEqualTo("a/b");
    assertThat(uri.settings().timing()).isEqualTo(Timing.DEFAULT.withLease(Duration.ofSeconds(3)));
    assertThat(uri.option("prefix")).contains("");
    assertThat(uri.option("absent")).isEmpty();
    assertThat(uri.settings().tokenFloor()).isZero();
  }

  @Test
  void untidyInputMeansTheSame() {
    MutexUri uri = MutexUri.parse(" REDIS://H1:7001 , h2,/Root/?& Lease = 3S &lease=3S&TLS\n");
    uri.allowOptions("tls");
    assertThat(uri.scheme()).isEqualTo("redis");
    assertThat(uri.addresses(6379)).hasToString("[h1:7001, h2:6379]");
    assertThat(uri.path()).isEqualTo("Root");
    assertThat(uri.settings().timing().lease()).hasSeconds(3);
    assertThat(uri.flag("tls", false)).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "x://pw@h, , pw",
    "x://:pw@h, , pw",
    "x://app:@h, app,",
    "x://app:p@ss:w+rd#1@h, app, p@ss:w+rd#1",
    "x://a%40b:%2F%3F%25@h, a@b, /?%"
  })
  void readsCredentials(String text, String user, String password) {
    MutexUri uri = MutexUri.parse(text);
    assertThat(uri.user().orElse(null)).isEqualTo(user);
    assertThat(uri.password().orElse(null)).isEqualTo(password);
    assertThat(uri.authority()).isEqualTo("h");
  }

  @Property(seed = "1")
  void anyEscapedSecretComesBack(@ForAll @NotEmpty String secret) {
    String escaped = URLEncoder.encode(secret, UTF_8).replace("+", "%20");
    MutexUri uri = MutexUri.parse("x://app:" + escaped + "@h?secret=" + escaped);
    assertThat(uri.password()).contains(secret);
    assertThat(uri.rotatingSecret("secret").map(RotatingSecret::current)).contains(secret);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
                                          | must start with a scheme
          localhost:6379                  | must start with a scheme
          x://                            | names no host
          x://h:0                         | from 1 to 65535
          x://h:65536                     | from 1 to 65535
          x://h:                          | from 1 to 65535
          x://::1                         | IPv6 address as [::1]:port
          x://h?leese=1s                  | "leese" in the x:// URI; valid options: lease, timeout, tls
          x://h?lease=10                  | lease must be a duration with a unit
          x://h?lease=99ms                | lease must be between 100ms and 24h, not 99ms
          x://h?timeout=25h               | timeout must be between 1ms and 24h, not 25h
          x://h?lease=1s&LEASE=2s         | "lease" two different values
          x://h?tls=perhaps               | tls must be true or false
          x://h/100%                      | write it as %25
          x://app:p/w@h                   | write '/' as %2F
          x://h?token-floor=-1            | token-floor must be a whole number
          """)
  void namesWhatIsWrong(String text, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> {
              MutexUri uri = MutexUri.parse(text);
              uri.allowOptions("tls");
              uri.addresses(1);
              uri.settings().timing();
              uri.settings().tokenFloor();
              uri.flag("tls", false);
            })
        .withMessageContaining(message);
  }

  @Test
  void refusesAnOverlongUri() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> MutexUri.parse("x://" + "h".repeat(16_384)))
        .withMessage("The URI is longer than 16384 characters");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          REDISS://h        | add the dependency io.dmutex:mutex-redis
          zookeeper://h     | add the dependency io.dmutex:mutex-zookeeper
          Valkeys://h       | add the dependency io.dmutex:mutex-redis
          zk://h            | add the dependency io.dmutex:mutex-zookeeper
          redis+tls://h     | Unknown URI scheme "redis+tls"
          redis-socket:///s | Unknown URI scheme "redis-socket"
          token-ring://h:1  | add the dependency io.dmutex:mutex-native
          etcd://h          | memory, postgres (add mutex-postgres)
          jdbc:postgresql:d | add the dependency io.dmutex:mutex-postgres
          jdbc:mysql://h/d  | Unknown URI scheme "jdbc:mysql"
          memory://         | needs a name
          memory://a:b@c    | takes no user or password
          """)
  void connectSaysWhatIsMissing(String uri, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> MutexClient.connect(uri))
        .withMessageContaining(message);
  }

  @Test
  void memoryClientsShareLocksByNameInAnyCase() throws Exception {
    try (MutexClient one = MutexClient.connect("memory://shop");
        MutexClient same = MutexClient.connect("MEMORY://Shop/");
        MutexClient other = MutexClient.connect("memory://shop2")) {
      one.mutex("a").acquire();
      assertThat(same.mutex("a").tryAcquire()).isEmpty();
      assertThat(other.mutex("a").tryAcquire()).isPresent();
    }
  }
}
