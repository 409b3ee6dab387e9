package io.dmutex.zookeeper.internal.minhold;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.MutexUnavailableException;
import io.dmutex.zookeeper.internal.format.Layout;
import io.dmutex.zookeeper.internal.format.MinHoldRecord;
import io.dmutex.zookeeper.internal.format.NodeName;
import io.dmutex.zookeeper.internal.session.Pipeline;
import io.dmutex.zookeeper.internal.session.Pipeline.Content;
import io.dmutex.zookeeper.internal.session.Reply;
import io.dmutex.zookeeper.internal.session.Session;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/**
 * What this client knows of one lock's minimum holds.
 *
 * <pre>
 * STALE    nothing is known
 * ASKED    a count or a listing is on its way
 * EMPTY    there was no record; STALE again when a node that may have left one is gone
 * WATCHED  the records are listed; STALE again when the watch fires
 * </pre>
 *
 * <p>Invariant: in EMPTY and WATCHED it has every record of a node that the queue takes for gone,
 * but for those that have passed. That holds because a record is written only while its node
 * exists, and replies and events keep their order. Only a time that the server gave lets a record
 * pass; this client's clock merely says when to ask.
 */
public final class MinHoldView {
  private static final long MAX_SLEEP_MILLIS = Duration.ofMinutes(1).toMillis();

  private enum State {
    STALE,
    ASKED,
    EMPTY,
    WATCHED
  }

  private final Session session;
  private final Layout layout;
  private final String path;
  private final Runnable onChange;
  private final Consumer<Throwable> onRefusal;
  private final Map<NodeName, MinHoldRecord> records = new HashMap<>();

  /** Listed, and taken for holders until their data has come. */
  private final Set<NodeName> unread = new HashSet<>();

  private State state = State.STALE;

  /** The last count found records, and few enough to list. */
  private boolean mayList;

  /** The last time that the server gave, and when it arrived by the scheduler's clock. */
  private long serverMillis;

  private long serverMillisAt;
  private boolean asksTime;
  private @Nullable Future<?> alarm;

  /**
   * Begins STALE.
   *
   * @param onChange runs after a reply that may have changed {@link #holders}
   * @param onRefusal hears instead if the server refuses what a waiter needs
   */
  public MinHoldView(
      Session session,
      Layout layout,
      String lockPath,
      Runnable onChange,
      Consumer<Throwable> onRefusal) {
    this.session = session;
    this.layout = layout;
    this.path = layout.minHoldsOf(lockPath);
    this.onChange = onChange;
    this.onRefusal = onRefusal;
  }

  /** Tells whether {@link #holders} is complete. */
  public boolean isCurrent() {
    return state == State.EMPTY || state == State.WATCHED;
  }

  /** Tells whether some of {@link #holders} may turn out to have passed. */
  public boolean hasUnread() {
    return !unread.isEmpty();
  }

  /** Returns the nodes that have a record; none unless that is current. */
  public List<NodeName> holders() {
    return state == State.WATCHED
        ? Stream.concat(records.keySet().stream(), unread.stream()).toList()
        : List.of();
  }

  /** Takes in a time that the server has just given, and drops the records that have passed. */
  public void sawTime(long millis, Pipeline pipeline) {
    serverMillis = millis;
    serverMillisAt = session.scheduler().now();
    dropPassed(pipeline);
  }

  /** Notes that a node may have gone and left a record. */
  public void mayHaveGrown() {
    if (state == State.EMPTY) {
      state = State.STALE;
    }
  }

  /** Notes that the watch on the records is used up. */
  public void watchEnded() {
    if (state == State.WATCHED) {
      state = State.STALE;
    }
  }

  /** Returns the path of the records' parent. */
  public String path() {
    return path;
  }

  /**
   * Returns what takes in a count of {@link #path}, which the caller must now send along with its
   * own requests. Most locks have no records, and need no more.
   */
  public Consumer<Reply<Stat>> expectCount(Runnable then) {
    if (state == State.STALE) {
      state = State.ASKED;
    }
    return count -> {
      counted(count);
      then.run();
    };
  }

  /** Begins to make it current, and tells whether that took a request. */
  public boolean refresh(Pipeline pipeline) {
    if (state != State.STALE) {
      return false;
    }
    state = State.ASKED;
    if (mayList) {
      mayList = false;
      pipeline.watchChildren(path, names -> listed(names, pipeline));
    } else {
      pipeline.stat(path, this::countedToList);
    }
    return true;
  }

  /** Has {@code onChange} run once the earliest record has passed. */
  public void wakeWhenOnePasses() {
    cancelAlarm();
    if (state == State.WATCHED && !records.isEmpty() && !asksTime) {
      long earliest = records.values().stream().mapToLong(MinHoldRecord::until).min().orElseThrow();
      long elapsed = NANOSECONDS.toMillis(session.scheduler().now() - serverMillisAt);
      long left = Math.min(earliest + 1 - serverMillis - elapsed, MAX_SLEEP_MILLIS);
      alarm = session.scheduler().after(MILLISECONDS.toNanos(Math.max(1, left)), this::askTime);
    }
  }

  /** Undoes {@link #wakeWhenOnePasses}. */
  public void cancelAlarm() {
    if (alarm != null) {
      alarm.cancel(false);
      alarm = null;
    }
  }

  /** Forgets what rested on a connection. */
  public void reset() {
    cancelAlarm();
    state = State.STALE;
    mayList = false;
    asksTime = false;
    unread.clear();
  }

  private void counted(Reply<Stat> count) {
    if (state != State.WATCHED) {
      boolean none = count.missing() || (count.ok() && count.value().getNumChildren() == 0);
      state = none ? State.EMPTY : State.STALE;
      mayList = !none && count.ok() && count.value().getNumChildren() <= NodeName.MAX_LISTABLE;
    }
  }

  private void countedToList(Reply<Stat> count) {
    counted(count);
    if (isCurrent() || mayList) {
      onChange.run();
    } else if (count.ok()) {
      onRefusal.accept(new MutexUnavailableException(path + " has too many children to list"));
    } else {
      onRefusal.accept(count.refusal("read " + path));
    }
  }

  private void listed(Reply<List<String>> names, Pipeline pipeline) {
    if (!names.ok() && !names.missing()) {
      state = State.STALE;
      onRefusal.accept(names.refusal("read " + path));
      return;
    }
    state = names.ok() ? State.WATCHED : State.EMPTY;
    Set<NodeName> nodes =
        names.ok()
            ? names.value().stream().map(NodeName::new).collect(Collectors.toSet())
            : Set.of();
    records.keySet().retainAll(nodes);
    unread.retainAll(nodes);
    for (NodeName node : nodes) {
      if (!records.containsKey(node) && unread.add(node)) {
        pipeline.read(path + "/" + node, reply -> read(node, reply, pipeline));
      }
    }
    dropPassed(pipeline);
    onChange.run();
  }

  private void read(NodeName node, Reply<Content> reply, Pipeline pipeline) {
    if (!unread.remove(node)) {
      return;
    }
    if (reply.ok()) {
      MinHoldRecord.parse(reply.value().data(), reply.value().stat())
          .ifPresent(found -> records.put(node, found));
    } else if (!reply.missing()) {
      state = State.STALE;
      onRefusal.accept(reply.refusal("read " + path + "/" + node));
    }
    if (unread.isEmpty()) {
      dropPassed(pipeline);
      onChange.run();
    }
  }

  private void askTime() {
    Pipeline pipeline = session.pipeline();
    if (pipeline == null || asksTime) {
      return;
    }
    asksTime = true;
    pipeline.serverTime(
        layout.clockPath(),
        time -> {
          asksTime = false;
          if (time.ok()) {
            sawTime(time.value(), pipeline);
            onChange.run();
          } else {
            onRefusal.accept(time.refusal("create " + layout.clockPath()));
          }
        });
  }

  private void dropPassed(Pipeline pipeline) {
    for (var each = records.entrySet().iterator(); each.hasNext(); ) {
      Map.Entry<NodeName, MinHoldRecord> entry = each.next();
      if (entry.getValue().hasPassedAt(serverMillis)) {
        MinHoldSweeper.delete(path + "/" + entry.getKey(), pipeline, reply -> {});
        each.remove();
      }
    }
  }
}
