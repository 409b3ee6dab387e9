package io.dmutex.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.contract.support.ClientTestBase;
import io.dmutex.contract.support.StalledNames;
import io.dmutex.internal.config.MachineName;
import io.dmutex.testkit.internal.Uris;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.server.RedisServer;
import io.dmutex.testkit.tls.Certificates;
import java.nio.file.Path;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A server that is named by its address needs no look-up, whichever library might make one. */
@DisabledOnOs(OS.WINDOWS)
class NameServerTest extends ClientTestBase {
  @ParameterizedTest
  @CsvSource({"lettuce, false", "lettuce, true", "jedis, false", "jedis, true"})
  void aHangingNameServerHoldsUpNeitherConnectNorAReconnect(
      String driver, boolean tls, @TempDir Path folder) throws Exception {
    RedisServer.Builder builder = RedisServer.builder().local();
    if (tls) {
      builder.tls(closing(Certificates.forHosts("127.0.0.1")));
    }
    RedisServer server = closing(builder.start());
    FaultProxy proxy = closing(server.newProxy());
    String uri = Uris.with(server.uri(proxy), "lease=30s&timeout=30s&client=" + driver);
    StalledNames client = closing(new StalledNames(folder, uri));
    assertThat(client.lock()).isEqualTo(MachineName.read());

    proxy.reset();

    assertThat(client.lock()).isEqualTo(MachineName.read());
  }
}
