package io.dmutex.comparison.faults.run;

import io.dmutex.MutexClient;
import io.dmutex.comparison.faults.check.Verdict;
import io.dmutex.comparison.faults.check.Violation;
import io.dmutex.comparison.faults.history.Clock;
import io.dmutex.comparison.faults.history.Event;
import io.dmutex.comparison.faults.history.History;
import io.dmutex.comparison.faults.stage.FencedStore;
import io.dmutex.comparison.faults.worker.Locks;
import io.dmutex.comparison.faults.worker.WatchedHold;
import io.dmutex.testkit.internal.Uris;
import io.dmutex.testkit.server.Route;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * One fixed schedule on three deployments: the server that has A's grant, and has told no other, is
 * replaced by one that never saw it. Then B asks, while A's traffic is held up.
 */
public enum KnownLimit {
  /** The limit itself. */
  SINGLE_PRIMARY("one-primary", new Result(true, true, true, true, 0)),
  /** A's grant never counts, since no replica has it. */
  ACKNOWLEDGED("replica-acknowledgement", new Result(false, false, false, false, 0)),
  /** The server that came back empty does not vote, so B must wait until A has lost the lock. */
  REDLOCK("redlock", new Result(true, false, true, true, 0));

  private static final String LOCK = "orders";
  private static final Duration LEASE = Duration.ofSeconds(10);
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final Duration FIRST_WAIT = Duration.ofSeconds(3);

  /** What the schedule led to. */
  public record Result(
      boolean firstGranted,
      boolean grantedTwice,
      boolean firstTold,
      boolean staleWriteRefused,
      int lostUpdates) {}

  /** A result, the steps that led to it, and what the checker found besides. */
  public record Showing(
      KnownLimit setup, Result result, List<String> steps, List<Violation> violations) {
    /** Tells whether it is what the manual says. */
    public boolean isAsDocumented() {
      return result.equals(setup.documented) && violations.isEmpty();
    }
  }

  private final String label;

  @SuppressWarnings("ImmutableEnumChecker") // A record of primitives.
  private final Result documented;

  KnownLimit(String label, Result documented) {
    this.label = label;
    this.documented = documented;
  }

  /** Plays the schedule, and leaves its history in a folder under this one. */
  public Showing show(Path parent) throws IOException, InterruptedException {
    List<String> steps = new ArrayList<>();
    History history = new History(parent.resolve(label), label, 0, LEASE);
    boolean firstGranted;
    try (history;
        Amnesia servers = this == REDLOCK ? Amnesia.ofRedlock() : Amnesia.ofSentinel();
        Route route = servers.topology().newRoute();
        MutexClient a = connect(route.uri());
        MutexClient b = connect(servers.topology().uri())) {
      // Both are connected, and Redlock's servers old enough to vote, before anything goes wrong.
      a.mutex("warm-up").acquire(PATIENCE).close();
      b.mutex("warm-up").acquire(PATIENCE).close();
      firstGranted = play(servers, route, a, b, history, steps);
    }
    Verdict verdict = Verdict.of(history.file());
    Result result =
        new Result(
            firstGranted,
            verdict.excusedOverlaps() + verdict.violations(Violation.Kind.OVERLAP).size() > 0,
            verdict.lostHolds() > 0 && verdict.violations(Violation.Kind.NOT_TOLD).isEmpty(),
            verdict.refusals() > 0,
            verdict.violations(Violation.Kind.LOST_UPDATE).size());
    return new Showing(this, result, steps, verdict.violations());
  }

  @Override
  public String toString() {
    return label;
  }

  private static boolean play(
      Amnesia servers,
      Route route,
      MutexClient a,
      MutexClient b,
      History history,
      List<String> steps)
      throws InterruptedException {
    FencedStore store = new FencedStore(history);
    steps.add(servers.stopCopying(route));
    Optional<WatchedHold> first = ask(a, "A", FIRST_WAIT, history, steps);
    long readByA = first.map(hold -> store.read(LOCK, hold.token()).orElseThrow()).orElse(0L);

    route.faults().stall();
    long from = history.now();
    history.add(new Event.Struck(from, "replace the server", null, false));
    steps.add(servers.forget());
    WatchedHold second =
        ask(b, "B", PATIENCE, history, steps)
            .orElseThrow(() -> new IllegalStateException("B got no lock: " + steps));
    first.ifPresent(
        hold ->
            steps.add(
                hold.isValid()
                    ? "A's hold is still valid: two holders."
                    : "A's hold had turned invalid before that."));
    route.faults().heal();
    if (servers.isExempt()) {
      // A could not have heard of it sooner.
      history.add(new Event.KeyLost(history.now(), from, LOCK, null, "failover"));
    }
    long readByB = store.read(LOCK, second.token()).orElseThrow();
    steps.add(write(store, "B", second, readByB + 1));

    if (first.isPresent()) {
      steps.add(first.get().awaitLoss(LEASE) ? "A has been told of its loss." : "A is not told.");
      steps.add(write(store, "A", first.get(), readByA + 1));
      first.get().release(Duration.ZERO);
    }
    second.release(LEASE);
    return first.isPresent();
  }

  private static Optional<WatchedHold> ask(
      MutexClient client, String who, Duration maxWait, History history, List<String> steps)
      throws InterruptedException {
    Event.Ask ask = new Event.Ask(who, 0, LOCK, history.now(), Clock.micros(maxWait));
    return WatchedHold.ask(
        Locks.of(client),
        ask,
        maxWait,
        history.clock(),
        event -> {
          history.add(event);
          if (event instanceof Event.Granted grant) {
            steps.add(who + " is granted the lock, with token " + grant.token() + ".");
          } else if (event instanceof Event.Denied denied) {
            steps.add(who + " is not granted the lock (" + denied.reason() + ").");
          }
        });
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
