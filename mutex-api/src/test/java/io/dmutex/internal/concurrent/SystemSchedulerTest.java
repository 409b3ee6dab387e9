package io.dmutex.internal.concurrent;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class SystemSchedulerTest {
  private static final long MILLISECOND = Duration.ofMillis(1).toNanos();

  private final SystemScheduler scheduler = new SystemScheduler(new DaemonThreads(), "test");

  /** Fails again when it is logged, as anything may with a full heap. */
  private static final class Unloggable extends Error {
    private static final long serialVersionUID = 1;

    @Override
    public String getMessage() {
      throw new AssertionError("while logging");
    }
  }

  @AfterEach
  void stop() {
    scheduler.stop();
  }

  @Test
  void aRepeatedTaskOutlivesFailuresThatCannotBeLogged() throws Exception {
    CountDownLatch runs = new CountDownLatch(3);
    scheduler.every(
        MILLISECOND,
        () -> {
          runs.countDown();
          throw new Unloggable();
        });
    runs.await();
    assertThat(CompletableFuture.supplyAsync(() -> "ran", scheduler).get()).isEqualTo("ran");
  }

  @Test
  void delayedTasksRunInOrderOfTimeUnlessCancelled() throws Exception {
    List<String> ran = new CopyOnWriteArrayList<>();
    CountDownLatch last = new CountDownLatch(1);
    scheduler.after(Long.MAX_VALUE, () -> ran.add("never"));
    // From the timer's own thread, so that none can run before all are set.
    scheduler.after(
        0,
        () -> {
          scheduler.after(0, () -> ran.add("cancelled")).cancel(false);
          scheduler.after(MILLISECOND, () -> ran.add("first"));
          scheduler.after(2 * MILLISECOND, () -> ran.add("second"));
          scheduler.after(3 * MILLISECOND, last::countDown);
        });
    last.await();
    assertThat(ran).containsExactly("first", "second");
  }
}
