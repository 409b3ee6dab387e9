package io.dmutex.comparison.speed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.dmutex.comparison.plan.Workload;
import io.dmutex.comparison.subject.Clients;
import io.dmutex.comparison.subject.Locks;
import io.dmutex.comparison.subject.Subject;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RoundTest {
  private static final Duration TIME = Duration.ofMillis(50);

  @ParameterizedTest
  @EnumSource
  void aSoundLockHasNoOverlaps(Workload workload) throws Exception {
    List<String> uris = Collections.nCopies(3, "memory://round");
    try (Clients clients = Clients.connect(Subject.REDIS, uris)) {
      Tally tally = new Round(workload, TIME).run(clients);

      assertThat(tally.overlaps()).isZero();
      assertThat(tally.grantsPerSecond()).isPositive().isFinite();
      assertThat(Tally.merge(List.of(tally, tally), Tally::waits).getTotalCount())
          .isEqualTo(2 * tally.grants());
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"CONTENDED", "HOT", "HOT_1MS", "READERS", "PERMITS"})
  void aLockThatExcludesNobodyIsCaught(Workload workload) {
    List<Locks> broken = Collections.nCopies(8, locks(name -> () -> () -> {}));

    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> new Round(workload, TIME).run(broken).overlaps() > 0);
  }

  @Test
  void aSemaphoreThatAdmitsOneAtATimeHasNoMoreInUse() throws Exception {
    Semaphore one = new Semaphore(1, true);
    Locks.Named permit =
        () -> {
          one.acquire();
          return one::release;
        };

    Tally tally =
        new Round(Workload.PERMITS, TIME.multipliedBy(20)).run(List.of(locks(name -> permit)));

    assertThat(tally.holders()).isPositive().isLessThanOrEqualTo(1);
  }

  @Test
  void aStarvedClientShowsInTheWaitsAndTheFairness() throws Exception {
    Semaphore lock = new Semaphore(1);
    CountDownLatch started = new CountDownLatch(2); // The first turn is before the round.
    Locks.Named greedy =
        () -> {
          lock.acquire();
          started.countDown();
          return lock::release;
        };
    Locks.Named starved =
        () -> {
          started.await();
          Thread.sleep(4 * TIME.toMillis());
          return greedy.acquire();
        };

    Tally tally =
        new Round(Workload.CONTENDED, TIME)
            .run(List.of(locks(name -> greedy), locks(name -> starved)));

    assertThat(tally.fairness()).isEqualTo(0.5);
    assertThat(Tally.merge(List.of(tally), Tally::waits).getMaxValue())
        .isGreaterThan(3 * TIME.toNanos());
  }

  @Test
  void aHotRoundHasSixteenThreadsOnEachOfFourClients() throws Exception {
    List<Set<Thread>> users =
        Stream.<Set<Thread>>generate(ConcurrentHashMap::newKeySet).limit(8).toList();
    Function<Set<Thread>, Locks.Named> recording =
        threads ->
            () -> {
              threads.add(Thread.currentThread());
              return () -> {};
            };

    new Round(Workload.HOT_1MS, TIME)
        .run(users.stream().map(threads -> locks(name -> recording.apply(threads))).toList());

    assertThat(users).extracting(Set::size).containsExactly(16, 16, 16, 16, 0, 0, 0, 0);
  }

  @Test
  void freshNeverRepeatsANameAndSpreadHasOneForEachThread() throws Exception {
    Set<String> names = ConcurrentHashMap.newKeySet();
    List<Locks> recording =
        List.of(
            locks(
                name -> {
                  names.add(name);
                  return () -> () -> {};
                }));

    Tally fresh = new Round(Workload.FRESH, TIME).run(recording);
    assertThat(names).hasSize((int) fresh.grants() + 1);

    names.clear();
    new Round(Workload.SPREAD, TIME).run(recording);
    assertThat(names).hasSize(32);
  }

  private static Locks locks(Function<String, Locks.Named> byName) {
    return new Locks() {
      @Override
      public Named named(String name) {
        return byName.apply(name);
      }

      @Override
      public Named reader(String name) {
        return named(name);
      }

      @Override
      public Named permit(String name, int permits) {
        return named(name);
      }

      @Override
      public void close() {}
    };
  }
}
