package io.dmutex.comparison.faults.run;

import io.dmutex.MutexClient;
import io.dmutex.comparison.faults.check.Verdict;
import io.dmutex.comparison.faults.check.Violation;
import io.dmutex.comparison.faults.check.Violation.Kind;
import io.dmutex.comparison.faults.history.Clock;
import io.dmutex.comparison.faults.history.Event;
import io.dmutex.comparison.faults.history.Form;
import io.dmutex.comparison.faults.history.History;
import io.dmutex.comparison.faults.stage.FencedStore;
import io.dmutex.comparison.faults.worker.Locks;
import io.dmutex.comparison.faults.worker.WatchedHold;
import io.dmutex.testkit.internal.Uris;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.server.RedisServer;
import io.dmutex.testkit.server.Route;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * One fixed schedule on three deployments: a partition leaves the holder, A, alone with one server,
 * which goes on renewing its hold. Then B asks on the other side.
 */
public enum KnownLimit {
  /**
   * The limit itself: the sentinels promote a replica, and neither A nor its primary hears of it.
   */
  SINGLE_PRIMARY("one-primary", true),
  /** No better, since only grants are acknowledged and not renewals. */
  ACKNOWLEDGED("replica-acknowledgement", true),
  /** One server is no majority, so A loses the lock before B gets it. */
  REDLOCK("redlock", false);

  private static final String LOCK = "orders";
  private static final Duration LEASE = Duration.ofSeconds(8);
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  /** What the schedule led to. */
  public record Result(
      boolean grantedTwice, boolean firstTold, boolean staleWriteRefused, int lostUpdates) {}

  /** A result, the steps that led to it, and what the checker found. */
  public record Showing(
      KnownLimit setup, Result result, List<String> steps, List<Violation> violations) {
    /** Tells whether it is what the manual says. */
    public boolean isAsDocumented() {
      List<Kind> expected = setup.grantsTwice ? List.of(Kind.OVERLAP, Kind.NOT_TOLD) : List.of();
      return result.equals(new Result(setup.grantsTwice, true, true, 0))
          && violations.stream().map(Violation::kind).toList().equals(expected);
    }
  }

  private final String label;
  private final boolean grantsTwice;

  KnownLimit(String label, boolean grantsTwice) {
    this.label = label;
    this.grantsTwice = grantsTwice;
  }

  /** Plays the schedule, and leaves its history in a folder under this one. */
  public Showing show(Path parent) throws IOException, InterruptedException {
    List<String> steps = new ArrayList<>();
    History history = new History(parent.resolve(label), label, 0, LEASE);
    boolean firstTold;
    try (history;
        Partition servers = this == REDLOCK ? Partition.ofRedlock() : Partition.ofSentinel();
        Route routeOfA = servers.topology().newRoute();
        Route routeOfB = servers.topology().newRoute();
        MutexClient a = connect(routeOfA.uri());
        MutexClient b = connect(routeOfB.uri())) {
      b.mutex("warm-up").acquire(PATIENCE).close();
      FencedStore store = new FencedStore(history);
      WatchedHold first = ask(a, "A", history, steps);
      long readByA = store.read(LOCK, first.token()).orElseThrow();

      history.add(new Event.Struck(history.now(), "cut A off together with a server", null, false));
      RedisServer isolated = servers.isolateServer();
      routeOfA.proxies().stream()
          .filter(link -> !link.equals(routeOfA.to(isolated)))
          .forEach(FaultProxy::cut);
      routeOfB.to(isolated).cut();
      steps.add(
          "A partition leaves A alone with "
              + (this == REDLOCK ? "one of three servers." : "the primary."));

      WatchedHold second = ask(b, "B", history, steps);
      steps.add(
          first.isValid()
              ? "A's hold is still valid: two holders."
              : "A's hold had turned invalid before that.");
      long readByB = store.read(LOCK, second.token()).orElseThrow();
      steps.add(write(store, "B", second, readByB + 1));
      steps.add(write(store, "A", first, readByA + 1));

      routeOfA.faults().heal();
      firstTold = first.awaitLoss(LEASE);
      steps.add("The partition heals. A " + (firstTold ? "knows of its loss." : "is not told."));
      first.release(Duration.ZERO);
      second.release(LEASE);
    }
    Verdict verdict = Verdict.of(history.file());
    Result result =
        new Result(
            !verdict.violations(Kind.OVERLAP).isEmpty(),
            firstTold,
            verdict.refusals() > 0,
            verdict.violations(Kind.LOST_UPDATE).size());
    return new Showing(this, result, steps, verdict.violations());
  }

  @Override
  public String toString() {
    return label;
  }

  private static WatchedHold ask(
      MutexClient client, String who, History history, List<String> steps)
      throws InterruptedException {
    Event.Ask ask =
        new Event.Ask(who, 0, LOCK, history.now(), Clock.micros(PATIENCE), Form.EXCLUSIVE);
    WatchedHold hold =
        WatchedHold.ask(Locks.of(client), ask, PATIENCE, history.clock(), history::add)
            .orElseThrow(() -> new IllegalStateException(who + " got no lock: " + steps));
    steps.add(who + " is granted the lock, with token " + hold.token() + ".");
    return hold;
  }

  private static String write(FencedStore store, String who, WatchedHold hold, long value) {
    return "The store "
        + (store.write(LOCK, hold.token(), value) ? "takes " : "refuses ")
        + who
        + "'s write.";
  }

  private MutexClient connect(String uri) {
    String options = "lease=" + LEASE + (this == ACKNOWLEDGED ? "&replicas=1" : "");
    return MutexClient.connect(Uris.with(uri, options));
  }
}
