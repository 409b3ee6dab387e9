package io.dmutex.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.MutexClient;
import io.dmutex.internal.MutexClients;
import io.dmutex.spi.Finding;
import org.junit.jupiter.api.Test;

class CheckTest extends ZooKeeperTestBase {
  @Test
  void aFitServerShowsItsVersionAndLeaseAndKeepsNoLock() throws Exception {
    String version = server.command("srvr").replaceAll("(?s)Zookeeper version: ([0-9.]+).*", "$1");
    MutexClient client = client();

    assertThat(MutexClients.check(client))
        .containsExactly(
            Finding.ok("version", "ZooKeeper " + version),
            Finding.ok("lease", "10s"),
            Finding.ok("trial lock", "taken, handed over and released"));
    await().until(() -> lockNodes().isEmpty());
  }

  @Test
  void theStoredTokenFloorIsShown() throws Exception {
    connect(server.uri() + root + "?token-floor=700").mutex("a").acquire(PATIENCE);

    assertThat(MutexClients.check(client())).contains(Finding.ok("token floor", "700"));
  }

  @Test
  void aFloorThatIsNotStoredYetIsShown() {
    assertThat(MutexClients.check(connect(server.uri() + root + "?token-floor=700")))
        .contains(Finding.ok("token floor", "700"));
  }

  @Test
  void aLeaseThatTheServerChangedIsAWarning() {
    assertThat(MutexClients.check(connect(server.uri() + root + "?lease=10h")))
        .filteredOn(found -> found.verdict() == Finding.Verdict.WARNING)
        .singleElement()
        .extracting(Finding::detail)
        .asString()
        .contains("instead of 10h", "maxSessionTimeout");
  }
}
