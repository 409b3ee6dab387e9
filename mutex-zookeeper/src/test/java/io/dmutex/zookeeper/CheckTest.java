package io.dmutex.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.MutexClient;
import io.dmutex.spi.Backends;
import io.dmutex.spi.Finding;
import org.junit.jupiter.api.Test;

class CheckTest extends ZooKeeperTestBase {
  @Test
  void aFitServerShowsItsVersionAndLeaseAndKeepsNothing() throws Exception {
    String version = server.command("srvr").replaceAll("(?s)Zookeeper version: ([0-9.]+).*", "$1");
    MutexClient client = client();

    assertThat(Backends.check(client))
        .containsExactly(
            Finding.ok("version", "ZooKeeper " + version),
            Finding.ok("permissions", "took and freed a lock in " + root),
            Finding.ok("lease", "10s"));
    await().until(() -> children(root).isEmpty());
  }

  @Test
  void aLeaseThatTheServerChangedIsAWarning() {
    assertThat(Backends.check(connect(server.uri() + root + "?lease=10h")))
        .filteredOn(found -> found.verdict() == Finding.Verdict.WARNING)
        .singleElement()
        .extracting(Finding::detail)
        .asString()
        .contains("instead of 10h", "maxSessionTimeout");
  }
}
