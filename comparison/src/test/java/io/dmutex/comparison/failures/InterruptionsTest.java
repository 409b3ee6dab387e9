package io.dmutex.comparison.failures;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.comparison.results.Interrupts;
import io.dmutex.comparison.subject.Locks;
import io.dmutex.comparison.subject.Subject;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

class InterruptionsTest {
  private static final Duration LEASE = Duration.ofSeconds(4);

  @Test
  void countsTheLocksThatAnAbortedCallKept() throws Exception {
    Map<String, Semaphore> table = new ConcurrentHashMap<>();
    AtomicInteger calls = new AtomicInteger();
    Locks leaksSeven = locks(table, () -> calls.incrementAndGet() <= 7);

    Interrupts found =
        new Interruptions(leaksSeven, locks(table, () -> false), LEASE).measure(Subject.TEXTBOOK);

    assertThat(found.aborted()).isEqualTo(7);
    assertThat(found.leftHeld()).isEqualTo(7);
  }

  private static Locks locks(Map<String, Semaphore> table, BooleanSupplier leaks) {
    return new Locks() {
      @Override
      public Named named(String name) {
        Semaphore lock = table.computeIfAbsent(name, unused -> new Semaphore(1));
        return () -> {
          lock.acquireUninterruptibly();
          if (leaks.getAsBoolean()) {
            throw new InterruptedException();
          }
          return lock::release;
        };
      }

      @Override
      public void close() {}
    };
  }
}
