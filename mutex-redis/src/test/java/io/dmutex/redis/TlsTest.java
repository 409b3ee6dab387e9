package io.dmutex.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.MutexClient;
import io.dmutex.MutexUnavailableException;
import io.dmutex.contract.support.ClientTestBase;
import io.dmutex.testkit.internal.Uris;
import io.dmutex.testkit.server.RedisCluster;
import io.dmutex.testkit.server.RedisSentinel;
import io.dmutex.testkit.server.RedisServer;
import io.dmutex.testkit.server.RedisTopology;
import io.dmutex.testkit.server.RedlockServers;
import io.dmutex.testkit.tls.Certificates;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TlsTest extends ClientTestBase {
  private final Certificates certificates = closing(Certificates.create());

  @OnBothDrivers
  void aPrivateCaMustBeNamed(String driver) throws Exception {
    RedisServer server = closing(RedisServer.builder().tls(certificates).start());
    Certificates strangers = closing(Certificates.create());

    assertHandsOver(connect(server.uri(), driver), connect(server.uri(), driver), "a");
    assertRefused("certificate", "rediss://" + server.address(), driver);
    assertRefused("certificate", "rediss://" + server.address(), driver, strangers.trustOptions());
  }

  @OnBothDrivers
  void theHostNameIsVerifiedUnlessTheUriSaysOtherwise(String driver) throws Exception {
    Certificates misnamed = closing(Certificates.forHosts("elsewhere.example"));
    RedisServer server = closing(RedisServer.builder().tls(misnamed).start());

    assertRefused("certificate", server.uri(), driver);
    assertThat(connect(server.uri(), driver, "verify-hostname=false").mutex("a").acquire(PATIENCE))
        .isNotNull();
    assertRefused("certificate", "rediss://" + server.address(), driver, "verify-hostname=false");
  }

  @OnBothDrivers
  void aServerMayAskForTheClientsCertificate(String driver) throws Exception {
    RedisServer server = closing(RedisServer.builder().mutualTls(certificates).start());

    assertHandsOver(connect(server.uri(), driver), connect(server.uri(), driver), "a");
    assertRefused("TLS", "rediss://" + server.address(), driver, certificates.trustOptions());
  }

  @OnBothDrivers
  void theWrongSchemeForThePortHintsAtTls(String driver) {
    RedisServer secure = closing(RedisServer.builder().tls(certificates).start());
    RedisServer plain = closing(RedisServer.startLocal());

    assertRefused("TLS", "redis://" + secure.address(), driver);
    assertRefused("TLS", "rediss://" + plain.address(), driver, "lease=3s");
  }

  @ParameterizedTest
  @ValueSource(strings = {"sentinel", "cluster", "redlock"})
  void everyTopologyTakesTlsAndAUser(String kind) throws Exception {
    RedisServer.Builder settings =
        RedisServer.builder().mutualTls(certificates).user("locks", "s3cret", "+@all ~* &*");
    RedisTopology topology =
        closing(
            switch (kind) {
              case "sentinel" -> RedisSentinel.start(1, settings);
              case "cluster" -> RedisCluster.start(0, settings);
              default -> RedlockServers.start(3, settings);
            });
    List<MutexClient> clients =
        List.of("client=lettuce", "client=jedis").stream()
            .map(driver -> connect(topology.uri(), driver, "lease=5s", "timeout=30s"))
            .toList();

    assertHandsOver(clients.get(0), clients.get(1), "a");
  }

  @Test
  void aClustersNodesMayShowTheCertificateOfTheHostInTheUri() throws Exception {
    Certificates named = closing(Certificates.forHosts("localhost"));
    RedisCluster cluster = closing(RedisCluster.start(0, RedisServer.builder().local().tls(named)));
    String byName = "rediss-cluster://localhost:" + cluster.primaries().get(0).port();

    MutexClient lettuce = connect(byName, "client=lettuce", named.trustOptions());
    MutexClient jedis = connect(byName, "client=jedis", named.trustOptions());
    assertHandsOver(lettuce, jedis, "a");
    assertHandsOver(jedis, lettuce, "a");

    assertRefused("certificate", cluster.uri(), "client=lettuce");
    assertRefused("certificate", cluster.uri(), "client=jedis");
  }

  private void assertRefused(String cause, String uri, String... options) {
    MutexClient client = connect(Uris.with(uri, "timeout=60s"), options);
    assertThatThrownBy(() -> client.mutex("a").tryAcquire())
        .isInstanceOf(MutexUnavailableException.class)
        .hasMessageContaining(cause);
  }
}
