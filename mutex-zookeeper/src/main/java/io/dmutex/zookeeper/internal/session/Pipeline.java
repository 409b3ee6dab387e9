package io.dmutex.zookeeper.internal.session;

import java.util.ArrayDeque;
import java.util.EnumSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.OpResult;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.Watcher.WatcherType;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;

/**
 * Requests on one connection. Unless a method says otherwise, they run in the order given. They are
 * answered in the order that they ran, on the session's scheduler. The first that meets a broken
 * connection ends the pipeline: no answer follows, and whoever waited for one starts again on the
 * next.
 *
 * <p>It uses the handle directly, because Curator's retries would reorder requests and carry them
 * into another session.
 */
public final class Pipeline {
  /** Keeps a burst of requests from standing between the heartbeat and the server. */
  private static final int MAX_IN_FLIGHT = 256;

  private static final int ANY_VERSION = -1;
  private static final Set<Code> BREAKS =
      EnumSet.of(
          Code.CONNECTIONLOSS,
          Code.SESSIONEXPIRED,
          Code.SESSIONMOVED,
          Code.AUTHFAILED,
          Code.SESSIONCLOSEDREQUIRESASLAUTH,
          Code.OPERATIONTIMEOUT,
          Code.NOTREADONLY,
          Code.THROTTLEDOP);

  /** A node that was created. */
  public record Created(String path, Stat stat) {}

  /** A node that was read. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Content(byte[] data, Stat stat) {}

  private interface Answer<T> {
    void give(int resultCode, @Nullable T value);
  }

  private interface Call<T> {
    void start(Answer<T> answer);
  }

  private final ZooKeeper handle;
  private final Executor scheduler;
  private final Watcher watcher;
  private final boolean sharesSession;
  private final Consumer<Code> onBreak;
  private final Queue<Runnable> backlog = new ArrayDeque<>();
  private final Queue<Runnable> urgentBacklog = new ArrayDeque<>();
  private int inFlight;
  private int silentHeartbeats;
  private boolean ended;

  Pipeline(
      ZooKeeper handle,
      Executor scheduler,
      Watcher watcher,
      boolean sharesSession,
      Consumer<Code> onBreak) {
    this.handle = handle;
    this.scheduler = scheduler;
    this.watcher = watcher;
    this.sharesSession = sharesSession;
    this.onBreak = onBreak;
  }

  /** Creates a node. */
  public void create(
      String path, byte[] data, List<ACL> acl, CreateMode mode, Consumer<Reply<Created>> then) {
    send(
        then,
        answer ->
            handle.create(
                path,
                data,
                acl,
                mode,
                (code, asked, context, made, stat) -> answer.give(code, new Created(made, stat)),
                null));
  }

  /** Deletes a node, whatever its data. */
  public void delete(String path, Consumer<Reply<Void>> then) {
    send(then, deleteCall(path, ANY_VERSION));
  }

  /**
   * Deletes a node ahead of the backlog. Behind a burst of creates, a release would keep others
   * waiting, and refused attempts would stay until their queue had grown far past its limit.
   */
  public void deleteSoon(String path, Consumer<Reply<Void>> then) {
    send(urgentBacklog, then, deleteCall(path, ANY_VERSION));
  }

  /** Deletes a node whose data nobody has changed. */
  public void deleteUnchanged(String path, Consumer<Reply<Void>> then) {
    send(then, deleteCall(path, 0));
  }

  /** Writes the data of a node, whatever it was. */
  public void write(String path, byte[] data, Consumer<Reply<Stat>> then) {
    send(then, writeCall(path, data, ANY_VERSION));
  }

  /** Writes the data of a node that nobody has changed. */
  public void writeUnchanged(String path, byte[] data) {
    send(reply -> {}, writeCall(path, data, 0));
  }

  /** Runs all of these writes or none. */
  public void transact(List<Op> writes, Consumer<Reply<Void>> then) {
    send(then, transactCall(writes));
  }

  /** Reads a node's counters. */
  public void stat(String path, Consumer<Reply<Stat>> then) {
    send(then, statCall(path));
  }

  /**
   * Reads the counters of one node, and then of another. That is one request, which also brings
   * their data. A shared session sends two, since overlong data would break its connection.
   */
  public void statBoth(
      String first, Consumer<Reply<Stat>> onFirst, String second, Consumer<Reply<Stat>> onSecond) {
    if (sharesSession) {
      stat(first, onFirst);
      stat(second, onSecond);
      return;
    }
    readAll(
        List.of(first, second),
        reply -> {
          try {
            onFirst.accept(statAt(0, reply));
          } finally {
            onSecond.accept(statAt(1, reply)); // As if each had a reply of its own.
          }
        });
  }

  /** Reads a node. */
  public void read(String path, Consumer<Reply<Content>> then) {
    getData(path, null, then);
  }

  /** Watches a node. A missing one leaves no watch. */
  public void watch(String path, Consumer<Reply<Content>> then) {
    getData(path, watcher, then);
  }

  /** Stops watching a node. */
  public void unwatch(String path) {
    this.<Void>send(
        reply -> {},
        answer -> {
          // Only removing all of a session's watchers clears the server's watch. In a shared
          // session that would take the application's too, so there it goes with its node.
          if (sharesSession) {
            handle.removeWatches(
                path,
                watcher,
                WatcherType.Data,
                false,
                (code, p, c) -> answer.give(code, null),
                null);
          } else {
            handle.removeAllWatches(
                path, WatcherType.Data, false, (code, p, c) -> answer.give(code, null), null);
          }
        });
  }

  /** Lists a node's children. A reply that is too long for the client breaks the connection. */
  public void children(String path, Consumer<Reply<List<String>>> then) {
    getChildren(path, null, then);
  }

  /** Does the same, and first gives the node's counters, which come in the same reply. */
  public void statAndChildren(
      String path, Consumer<Reply<Stat>> first, Consumer<Reply<List<String>>> then) {
    record Both(Stat stat, List<String> names) {}
    this.<Both>send(
        reply -> {
          first.accept(reply.map(Both::stat));
          then.accept(reply.map(Both::names));
        },
        answer ->
            handle.getChildren(
                path,
                false,
                (code, p, c, names, stat) -> answer.give(code, new Both(stat, names)),
                null));
  }

  /** Lists a node's children, and watches for the next change among them. */
  public void watchChildren(String path, Consumer<Reply<List<String>>> then) {
    getChildren(path, watcher, then);
  }

  /**
   * Reads the leader's clock, in milliseconds. Only a write shows it, so this creates, writes and
   * deletes a node in one transaction.
   */
  public void serverTime(String unusedPath, Consumer<Reply<Long>> then) {
    List<Op> writes =
        List.of(
            Op.create(unusedPath, new byte[0], ZooDefs.Ids.OPEN_ACL_UNSAFE, CreateMode.PERSISTENT),
            Op.setData(unusedPath, new byte[0], ANY_VERSION),
            Op.delete(unusedPath, ANY_VERSION));
    send(
        then,
        answer ->
            handle.multi(
                writes,
                (code, p, c, results) ->
                    answer.give(
                        code,
                        code == Code.OK.intValue()
                            ? ((OpResult.SetDataResult) results.get(1)).getStat().getMtime()
                            : null),
                null));
  }

  /** Reads a node's ACL. */
  public void acl(String path, Consumer<Reply<List<ACL>>> then) {
    send(
        then,
        answer ->
            handle.getACL(path, null, (code, p, c, acl, stat) -> answer.give(code, acl), null));
  }

  /** Tells for each path, in one request, whether its node is gone. */
  public void areGone(List<String> paths, Consumer<Reply<List<Boolean>>> then) {
    readAll(
        paths,
        reply -> then.accept(reply.map(reads -> reads.stream().map(Pipeline::isGone).toList())));
  }

  /** Lets the server catch up with the leader before it runs the next request. */
  public void sync(Runnable then) {
    this.<Void>send(
        reply -> then.run(),
        answer -> handle.sync("/", (code, p, c) -> answer.give(code, null), null));
  }

  /** Lists the paths of the session's ephemeral nodes, with any chroot in front. */
  void ephemerals(Consumer<Reply<List<String>>> then) {
    send(then, answer -> handle.getEphemerals((code, c, paths) -> answer.give(code, paths), null));
  }

  /** Sends a write that changes nothing, ahead of the backlog. */
  void checkAtOnce(String path, Consumer<Reply<Void>> then) {
    start(then, transactCall(List.of(Op.check(path, ANY_VERSION))));
  }

  /** Sends a read, ahead of the backlog. */
  void statAtOnce(String path, Consumer<Reply<Stat>> then) {
    start(then, statCall(path));
  }

  /** Counts a heartbeat, and returns how many went before it since the last answer of any kind. */
  int countHeartbeat() {
    return silentHeartbeats++;
  }

  void end() {
    ended = true;
    urgentBacklog.clear();
    backlog.clear();
  }

  private static boolean isGone(OpResult result) {
    return result instanceof OpResult.ErrorResult error && error.getErr() == Code.NONODE.intValue();
  }

  private static Reply<Stat> statAt(int index, Reply<List<OpResult>> reads) {
    if (!reads.ok()) {
      return new Reply<>(reads.code(), null);
    }
    OpResult read = reads.value().get(index);
    return read instanceof OpResult.ErrorResult error
        ? new Reply<>(Code.get(error.getErr()), null)
        : new Reply<>(Code.OK, ((OpResult.GetDataResult) read).getStat());
  }

  /** Reads several nodes in one request. Each read succeeds or fails by itself. */
  private void readAll(List<String> paths, Consumer<Reply<List<OpResult>>> then) {
    send(
        then,
        answer ->
            handle.multi(
                paths.stream().map(Op::getData).toList(),
                (code, p, c, results) ->
                    answer.give(results == null ? code : Code.OK.intValue(), results),
                null));
  }

  private Call<Stat> statCall(String path) {
    return answer ->
        handle.exists(path, false, (code, p, c, stat) -> answer.give(code, stat), null);
  }

  private Call<Stat> writeCall(String path, byte[] data, int version) {
    return answer ->
        handle.setData(path, data, version, (code, p, c, stat) -> answer.give(code, stat), null);
  }

  private Call<Void> transactCall(List<Op> writes) {
    return answer -> handle.multi(writes, (code, p, c, results) -> answer.give(code, null), null);
  }

  private Call<Void> deleteCall(String path, int version) {
    return answer -> handle.delete(path, version, (code, p, c) -> answer.give(code, null), null);
  }

  private void getChildren(
      String path, @Nullable Watcher toTell, Consumer<Reply<List<String>>> then) {
    send(
        then,
        answer ->
            handle.getChildren(
                path, toTell, (code, p, c, names) -> answer.give(code, names), null));
  }

  private void getData(String path, @Nullable Watcher toTell, Consumer<Reply<Content>> then) {
    send(
        then,
        answer ->
            handle.getData(
                path,
                toTell,
                (code, p, c, data, stat) ->
                    answer.give(code, new Content(data == null ? new byte[0] : data, stat)),
                null));
  }

  private <T> void send(Consumer<Reply<T>> then, Call<T> call) {
    send(backlog, then, call);
  }

  private <T> void send(Queue<Runnable> queue, Consumer<Reply<T>> then, Call<T> call) {
    if (inFlight < MAX_IN_FLIGHT && queue.isEmpty()) {
      start(then, call);
    } else {
      queue.add(() -> start(then, call));
    }
  }

  private <T> void start(Consumer<Reply<T>> then, Call<T> call) {
    if (!ended) {
      inFlight++;
      call.start(
          (code, value) ->
              scheduler.execute(() -> deliver(new Reply<>(Code.get(code), value), then)));
    }
  }

  private <T> void deliver(Reply<T> reply, Consumer<Reply<T>> then) {
    if (ended) {
      return;
    }
    if (BREAKS.contains(reply.code())) {
      onBreak.accept(reply.code());
      return;
    }
    inFlight--;
    silentHeartbeats = 0;
    startFrom(urgentBacklog);
    startFrom(backlog);
    then.accept(reply);
  }

  private void startFrom(Queue<Runnable> queue) {
    while (inFlight < MAX_IN_FLIGHT && !queue.isEmpty()) {
      queue.remove().run();
    }
  }
}
