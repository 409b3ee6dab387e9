package io.dmutex.zookeeper.internal.queue;

import io.dmutex.zookeeper.internal.session.Pipeline;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Collects the waiters that join a queue together, so that one count of the queue serves them all.
 * The count waits for the tasks that the scheduler already has, and for no time beyond that.
 */
final class GroupCount {
  private record Group(Set<Entry> members, Pipeline pipeline) {}

  private final Executor scheduler;
  private final BiConsumer<List<Entry>, Pipeline> sendCount;
  private @Nullable Group open;

  GroupCount(Executor scheduler, BiConsumer<List<Entry>, Pipeline> sendCount) {
    this.scheduler = scheduler;
    this.sendCount = sendCount;
  }

  /** Adds a waiter whose create has just been given to that pipeline. */
  void add(Entry entry, Pipeline pipeline) {
    if (open != null && open.pipeline().equals(pipeline)) {
      open.members().add(entry);
      return;
    }
    Group group = new Group(new LinkedHashSet<>(List.of(entry)), pipeline);
    open = group;
    scheduler.execute(
        () -> {
          open = null;
          sendCount.accept(List.copyOf(group.members()), pipeline);
        });
  }
}
