package io.dmutex.comparison.report;

import static io.dmutex.comparison.plan.Network.LAN;
import static io.dmutex.comparison.plan.Network.LOOPBACK;
import static io.dmutex.comparison.plan.Network.WAN;
import static io.dmutex.comparison.plan.Workload.CONTENDED;
import static io.dmutex.comparison.plan.Workload.FRESH;
import static io.dmutex.comparison.plan.Workload.PERMITS;
import static io.dmutex.comparison.plan.Workload.READERS;
import static io.dmutex.comparison.plan.Workload.SOLO;
import static io.dmutex.comparison.plan.Workload.SOLO_PERMIT;
import static io.dmutex.comparison.plan.Workload.SOLO_SHARED;
import static io.dmutex.comparison.plan.Workload.SPREAD;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.dmutex.comparison.plan.Network;
import io.dmutex.comparison.plan.Workload;
import io.dmutex.comparison.results.Results;
import io.dmutex.comparison.results.RoundTrip;
import io.dmutex.comparison.results.Speed;
import io.dmutex.comparison.subject.Subject;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** The speed goals. One whose subjects were not all measured is left out. */
public final class Goals {
  private static final List<Subject> LIBRARIES =
      List.of(Subject.REDISSON, Subject.REDISSON_FAIR, Subject.SPRING);

  private final Results results;
  private final List<Goal> goals = new ArrayList<>();

  private Goals(Results results) {
    this.results = results;
  }

  /** Returns the goals that these results decide. */
  public static List<Goal> of(Results results) {
    Goals goals = new Goals(results);
    goals.redis(Subject.REDIS);
    goals.redis(Subject.REDIS_JEDIS);
    goals.zooKeeper();
    goals.postgres();
    goals.peers();
    Stream.of(Subject.values()).filter(Subject::isOurs).forEach(goals::sharing);
    return List.copyOf(goals.goals);
  }

  private void redis(Subject ours) {
    faster(ours, CONTENDED, LAN, 2, "the best of Redisson's two and Spring", LIBRARIES);
    shorterTail(
        ours,
        CONTENDED,
        1 / 3.0,
        "their best p99 wait",
        LIBRARIES,
        speed -> speed.waitMillis().p99());
    faster(ours, SOLO, LAN, 1.15, "the best of Redisson's two and Spring", LIBRARIES);
    faster(ours, SOLO, LAN, 0.9, "the textbook lock", List.of(Subject.TEXTBOOK));
    faster(ours, SPREAD, LOOPBACK, 5, "Redisson", List.of(Subject.REDISSON));
    faster(ours, SPREAD, LOOPBACK, 1.25, "Spring", List.of(Subject.SPRING));
  }

  private void zooKeeper() {
    List<Subject> curator = List.of(Subject.CURATOR);
    faster(Subject.ZOOKEEPER, SOLO, LAN, 1.4, "Curator", curator);
    faster(Subject.ZOOKEEPER, CONTENDED, LAN, 1.4, "Curator", curator);
    faster(Subject.ZOOKEEPER, FRESH, LAN, 3, "Curator", curator);
  }

  private void postgres() {
    Subject ours = Subject.POSTGRES;
    List<Subject> registry = List.of(Subject.SPRING_JDBC);
    faster(
        ours,
        SOLO,
        LAN,
        2,
        "the better of Spring and ShedLock",
        List.of(Subject.SPRING_JDBC, Subject.SHEDLOCK_JDBC));
    faster(ours, CONTENDED, LAN, 2, "Spring", registry);
    shorterTail(
        ours, CONTENDED, 0.2, "Spring's p99 wait", registry, speed -> speed.waitMillis().p99());
    within(ours, SOLO, 1.1, "a free lock", speed -> speed.waitMillis().p50());
    within(
        ours,
        SOLO,
        1.1,
        "a release",
        speed -> requireNonNullElse(speed.releaseMillis(), Double.NaN));
  }

  private void peers() {
    for (Subject ours : List.of(Subject.CENTRAL, Subject.RICART_AGRAWALA)) {
      within(ours, SOLO, 1.1, "a free lock", speed -> speed.waitMillis().p50());
    }
    for (Subject ours : List.of(Subject.RICART_AGRAWALA, Subject.TOKEN_RING)) {
      within(
          ours,
          CONTENDED,
          0.6,
          "a hand-over",
          speed -> requireNonNull(speed.contention()).handOverMillis());
    }
  }

  private void sharing(Subject ours) {
    results
        .speedOf(ours, PERMITS, LAN)
        .ifPresent(
            speed ->
                add(
                    speed,
                    "% of the time in use",
                    true,
                    95,
                    100 * requireNonNull(speed.permitsInUse())));
    shorterTail(
        ours,
        READERS,
        1,
        "the better writer's p99 wait of Redisson and Curator",
        List.of(Subject.REDISSON, Subject.CURATOR),
        speed -> requireNonNull(speed.writer()).waitMillis().p99());
    // These two need several round trips for any lock.
    if (ours != Subject.REDLOCK && ours != Subject.TOKEN_RING) {
      within(ours, SOLO_SHARED, 1.1, "a free shared hold", speed -> speed.waitMillis().p50());
      within(ours, SOLO_PERMIT, 1.1, "a free permit", speed -> speed.waitMillis().p50());
    }
  }

  private void faster(
      Subject ours,
      Workload workload,
      Network network,
      double target,
      String than,
      List<Subject> rivals) {
    List<Double> theirs = figures(rivals, workload, network, Speed::rate);
    if (!theirs.isEmpty()) {
      results
          .speedOf(ours, workload, network)
          .ifPresent(
              speed ->
                  add(speed, "x " + than, true, target, speed.rate() / Collections.max(theirs)));
    }
  }

  private void shorterTail(
      Subject ours,
      Workload workload,
      double target,
      String than,
      List<Subject> rivals,
      Function<Speed, Double> tail) {
    List<Double> theirs = figures(rivals, workload, LAN, tail);
    if (!theirs.isEmpty()) {
      double best = Collections.min(theirs);
      results
          .speedOf(ours, workload, LAN)
          .ifPresent(speed -> add(speed, "x " + than, false, target, tail.apply(speed) / best));
    }
  }

  private void within(
      Subject ours, Workload workload, double target, String what, ToDoubleFunction<Speed> millis) {
    Optional<Speed> speed = results.speedOf(ours, workload, WAN);
    Optional<RoundTrip> roundTrip = results.roundTripOf(WAN);
    if (speed.isPresent() && roundTrip.isPresent()) {
      double trips = millis.applyAsDouble(speed.get()) / roundTrip.get().millis();
      add(speed.get(), "round trips for " + what, false, target, trips);
    }
  }

  /** Returns a figure of each rival, or none unless all were measured. */
  private List<Double> figures(
      List<Subject> rivals, Workload workload, Network network, Function<Speed, Double> figure) {
    List<Double> found =
        rivals.stream()
            .flatMap(rival -> results.speedOf(rival, workload, network).stream())
            .map(figure)
            .toList();
    return found.size() == rivals.size() ? found : List.of();
  }

  private void add(Speed speed, String unit, boolean atLeast, double target, double measured) {
    String workload = speed.workload() + ", " + speed.network().title();
    goals.add(new Goal(speed.subject(), workload, unit, atLeast, target, measured));
  }
}
