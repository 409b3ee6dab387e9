package io.dmutex.zookeeper.internal.minhold;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.internal.concurrent.Clock;
import io.dmutex.zookeeper.internal.connection.CuratorClient;
import io.dmutex.zookeeper.internal.format.Layout;
import io.dmutex.zookeeper.internal.format.MinHoldRecord;
import io.dmutex.zookeeper.internal.format.NodeName;
import io.dmutex.zookeeper.internal.session.Pipeline;
import io.dmutex.zookeeper.internal.session.Reply;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Removes the passed records that stopped clients have left on names that nobody uses again.
 *
 * <p>Whoever writes records also looks at a random sample of the root's, several for each that it
 * wrote. So the passed ones stay a fraction of all, and a root without minimum holds pays nothing.
 */
public final class MinHoldSweeper {
  private static final long PAUSE_NANOS = Duration.ofSeconds(10).toNanos();
  private static final int MIN_SAMPLE = 64;
  private static final int SAMPLED_FOR_EACH_WRITE = 4;

  private final CuratorClient client;
  private final Layout layout;
  private final Clock clock;
  private long writes;
  private @Nullable Sweep last;

  MinHoldSweeper(CuratorClient client, Layout layout, Clock clock) {
    this.client = client;
    this.layout = layout;
    this.clock = clock;
  }

  /** Deletes a record, and its parent if that is then empty. */
  public static void delete(String recordPath, Pipeline pipeline, Consumer<Reply<Void>> then) {
    pipeline.delete(recordPath, then);
    pipeline.delete(Layout.parentOf(recordPath), reply -> {});
  }

  /** Begins a sweep, unless one has just run. */
  void recordWritten(String parent, Pipeline pipeline) {
    writes++;
    if (last == null || clock.now() - last.beganAt >= PAUSE_NANOS) {
      last = new Sweep(pipeline);
      last.begin(parent, MIN_SAMPLE + SAMPLED_FOR_EACH_WRITE * writes);
      writes = 0;
    }
  }

  void afterSweep(Pipeline pipeline, Runnable task) {
    if (last != null && last.pipeline.equals(pipeline)) {
      var unused = last.done.thenRun(task);
    } else {
      task.run();
    }
  }

  private static List<String> sample(List<String> all, long size) {
    List<String> shuffled = new ArrayList<>(all);
    Collections.shuffle(shuffled);
    return shuffled.subList(0, (int) Math.min(size, shuffled.size()));
  }

  /** One sweep. It passes over whatever it may not read, and ends with its connection. */
  private final class Sweep {
    private final Pipeline pipeline;
    private final long beganAt = clock.now();
    private final CompletableFuture<Void> done = new CompletableFuture<>();
    private int unanswered;

    Sweep(Pipeline pipeline) {
      this.pipeline = pipeline;
    }

    void begin(String ownParent, long sampleSize) {
      // Nobody asked for this listing, so it leaves room for names twice as long as our own.
      int nameBytes = 2 * Layout.lastPartOf(ownParent).getBytes(UTF_8).length;
      list(
          layout.root(),
          Math.min(client.maxNames(), client.maxReplyBytes() / nameBytes),
          children -> {
            List<String> parents =
                children.stream()
                    .flatMap(child -> Layout.nameOfMinHolds(child).stream())
                    .map(name -> layout.minHoldsOf(layout.pathOf(name)))
                    .filter(parent -> !parent.equals(ownParent))
                    .toList();
            if (!parents.isEmpty()) {
              pipeline.serverTime(
                  layout.clockPath(),
                  ifOk(now -> sample(parents, sampleSize).forEach(it -> sweep(it, now))));
            }
          });
    }

    private void sweep(String parent, long now) {
      list(
          parent,
          NodeName.MAX_LISTABLE,
          records -> {
            if (records.isEmpty()) {
              pipeline.delete(parent, reply -> {});
            }
            sample(records, MIN_SAMPLE).forEach(it -> deleteIfPassed(parent + "/" + it, now));
          });
    }

    private void deleteIfPassed(String path, long now) {
      pipeline.read(
          path,
          ifOk(
              node ->
                  MinHoldRecord.parse(node.data(), node.stat())
                      .filter(found -> found.hasPassedAt(now))
                      .ifPresent(passed -> delete(path, pipeline, reply -> {}))));
    }

    private void list(String path, int max, Consumer<List<String>> then) {
      pipeline.stat(
          path,
          ifOk(
              stat -> {
                if (stat.getNumChildren() <= max) {
                  pipeline.children(path, ifOk(then));
                }
              }));
    }

    /** Counts a request, so that the sweep is done when the last one has its answer. */
    private <T> Consumer<Reply<T>> ifOk(Consumer<T> then) {
      unanswered++;
      return reply -> {
        if (reply.ok()) {
          then.accept(reply.value());
        }
        if (--unanswered == 0) {
          done.complete(null);
        }
      };
    }
  }
}
