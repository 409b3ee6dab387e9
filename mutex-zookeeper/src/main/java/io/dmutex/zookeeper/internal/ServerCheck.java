package io.dmutex.zookeeper.internal;

import io.dmutex.internal.text.Durations;
import io.dmutex.spi.Finding;
import io.dmutex.zookeeper.internal.connection.CuratorClient;
import io.dmutex.zookeeper.internal.session.Session;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Finds out whether the ensemble's version and settings are fit for locks. */
record ServerCheck(CuratorClient client, Session session, Duration wantedLease) {
  /** Needs a session to have begun. */
  CompletableFuture<List<Finding>> run(long tokenFloor) {
    return client.serverVersion().thenApply(version -> findings(version, tokenFloor));
  }

  private List<Finding> findings(Optional<String> version, long floor) {
    List<Finding> findings = new ArrayList<>(List.of(version(version), lease()));
    if (floor > 0) {
      findings.add(Finding.ok("token floor", Long.toString(floor)));
    }
    return List.copyOf(findings);
  }

  private static Finding version(Optional<String> version) {
    if (version.isEmpty()) {
      return Finding.ok("version", "cannot be read; locks need ZooKeeper 3.6 or later");
    }
    return version.get().matches("3\\.[0-5]\\..*")
        ? Finding.failure("version", "ZooKeeper " + version.get() + "; locks need 3.6 or later")
        : Finding.ok("version", "ZooKeeper " + version.get());
  }

  private Finding lease() {
    Duration granted = session.timing().lease();
    if (client.isShared() || granted.toMillis() == wantedLease.toMillis()) {
      return Finding.ok("lease", Durations.format(granted));
    }
    return Finding.warning(
        "lease",
        "the server granted %s instead of %s; see its minSessionTimeout and maxSessionTimeout"
            .formatted(Durations.format(granted), Durations.format(wantedLease)));
  }
}
