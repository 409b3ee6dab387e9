package io.dmutex.internal.concurrent;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;

class SerialExecutorTest {
  private final Queue<Runnable> relief = new ArrayDeque<>();
  private final List<Integer> ran = new ArrayList<>();

  @Test
  void aTaskRunsOnItsSubmitterAndIsNotReentered() {
    Executor serial = new SerialExecutor(relief::add);
    serial.execute(
        () -> {
          serial.execute(() -> ran.add(2));
          ran.add(1);
        });
    assertThat(ran).containsExactly(1, 2);
  }

  @Test
  void aSubmitterIsRelievedOfALongQueueWhichKeepsItsOrder() {
    Executor serial = new SerialExecutor(relief::add);
    serial.execute(() -> IntStream.range(0, 1_000).forEach(i -> serial.execute(() -> ran.add(i))));
    assertThat(ran).hasSizeLessThan(1_000);
    while (!relief.isEmpty()) {
      relief.remove().run();
    }
    assertThat(ran).hasSize(1_000).isSorted();
  }

  @Test
  @EnabledForJreRange(min = JRE.JAVA_21)
  void aVirtualThreadLeavesItsTasksToTheRelief() throws Exception {
    Executor serial = new SerialExecutor(relief::add);
    Runnable submit = () -> List.of(1, 2).forEach(i -> serial.execute(() -> ran.add(i)));
    ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, submit))
        .join();
    assertThat(ran).isEmpty();
    relief.remove().run();
    assertThat(ran).containsExactly(1, 2);
  }

  @Test
  void tasksOfManyThreadsNeverOverlap() {
    Executor threads = task -> new Thread(task).start();
    Executor serial = new SerialExecutor(threads);
    Runnable submit =
        () -> IntStream.range(0, 20_000).forEach(i -> serial.execute(() -> ran.add(i)));
    IntStream.range(0, 4)
        .mapToObj(i -> CompletableFuture.runAsync(submit, threads))
        .toList()
        .forEach(CompletableFuture::join);
    assertThat(CompletableFuture.supplyAsync(ran::size, serial).join()).isEqualTo(80_000);
  }
}
