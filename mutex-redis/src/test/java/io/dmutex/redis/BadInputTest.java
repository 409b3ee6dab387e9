package io.dmutex.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexUnavailableException;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.proxy.Ports;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BadInputTest extends RedisTestBase {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          redis://:s3cret@                              | names no host
          redis://:s3cret@a,b                           | takes one host
          redis://:s3cret@a:port                        | port
          redis://:s3cret@a/orders                      | database number
          redis://:s3cret@a?client=redisson             | lettuce or jedis
          redis://:s3cret@a?leese=1s                    | valid options: ca-file
          redis://:s3cret@a?lease=10                    | lease
          redis://:s3cret@a?replicas=some               | replicas must be
          redis://:s3cret@a?key-file=pom.xml            | key-file needs cert-file
          redis://:s3cret@a?ca-file=no-such.pem         | ca-file cannot be read
          redis://:s3cret@a?ca-file=pom.xml             | must be PEM
          rediss://:s3cret@a?tls=false                  | asks for TLS
          redis://:s3cret@a?verify-hostname&tls=no      | asks for TLS
          redis-sentinel://a?sentinel-password=s3cret   | needs master=
          redis-sentinel://a?sentinel-password=x#s3cret | needs master=
          redis-sentinel://a/0#                         | needs master=
          redis-sentinel://a#m&sentinel-password=s3cret | must begin with '?'
          redis-sentinel://a#m?master=n                 | two different values
          redis-sentinel://a?sentinelMasterId=m#n       | two different values
          redis-sentinel://a?sentinelMasterId=m;db=2    | Join options with '&'
          redis://:s3cret@a:26379/0#m                   | only redis-sentinel://
          redis://:s3cret@a?sentinelMasterId=m          | Unknown option "sentinelmasterid"
          redis://:s3cret@a/1?db=2                      | different databases
          redis://:s3cret@a?db=1&database=2             | two different values
          redis://:s3cret@a?db=                         | database must be
          redis://:s3cret@a?clientName=shop;db=2        | Join options with '&'
          redis://:s3cret@a?clientName=my%20shop        | without spaces
          redis://:s3cret@a?verifyPeer=FULL             | verifyPeer needs a scheme with TLS
          rediss://:s3cret@a?verifyPeer=NONE            | always verified
          rediss://a?verifyPeer=CA&verify-hostname      | disagree
          rediss://:s3cret@a?ssl_cert_reqs=none         | Unknown option "ssl_cert_reqs"
          valkeys://:s3cret@a?ssl=false                 | asks for TLS
          redis-cluster://:s3cret@a?db=1                | only database 0
          redis-cluster://:s3cret@a/1                   | only database 0
          redis-cluster://:s3cret@a?address-map=b       | must list pairs
          redlock://:s3cret@a,b                         | at least three
          redlock://:s3cret@a,b,A:6379                  | listed twice
          redlock://:s3cret@a,b,c?replicas=1            | Unknown option
          """)
  void aBadUriNamesItsFaultAndNoSecret(String uri, String fault) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> RedisMutexBuilder.fromUri(uri))
        .withMessageContaining(fault)
        .withMessageNotContaining("s3cret");
  }

  @Test
  void aUriAsPeopleTypeItWorks() throws Exception {
    String uri = " REDIS://%s/?Prefix=%s& Client = Jedis &LEASE=1.5M\n";
    connect(uri.formatted(server.address(), prefix)).mutex("a").acquire(PATIENCE);

    assertThat(Long.valueOf(server.command("PTTL", prefix + "a").get(0)))
        .isBetween(45_000L, 90_000L);
  }

  @OnBothDrivers
  void aWrongPortIsNamed(String driver) {
    String address = Ports.LOOPBACK + ":" + Ports.free();
    MutexClient client = connect("redis://:s3cret@" + address, driver, "timeout=30s");

    assertThatThrownBy(() -> client.mutex("a").tryAcquire())
        .isInstanceOf(MutexUnavailableException.class)
        .hasMessageContainingAll(address, "could not connect")
        .hasMessageNotContaining("s3cret");
  }

  @Test
  void anAttemptPastTheLimitIsRefusedAndHoldsStaySafe() throws Exception {
    FaultProxy proxy = closing(server.newProxy());
    MutexClient client = connect(server.uri(proxy), "prefix=" + prefix, NO_HEARTBEAT, "timeout=1s");
    Hold hold = client.mutex("held").acquire(PATIENCE);
    proxy.cut(); // Spares the shared server.
    for (int i = 1; i < 250_000; i++) {
      client.mutex("held").acquireAsync(Duration.ofHours(1));
    }

    assertThatThrownBy(() -> client.mutex("one-more").acquire())
        .isInstanceOf(MutexUnavailableException.class)
        .hasMessageContaining("one client may hold or wait for at most");
    assertThat(hold.isValid()).isTrue();
  }
}
