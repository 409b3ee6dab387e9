package io.dmutex.zookeeper.internal.session;

import static java.util.Objects.requireNonNull;

import io.dmutex.MutexUnavailableException;
import io.dmutex.internal.concurrent.Scheduler;
import io.dmutex.internal.config.Timing;
import io.dmutex.internal.text.Durations;
import io.dmutex.zookeeper.internal.connection.ClientInternals;
import io.dmutex.zookeeper.internal.connection.CuratorClient;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.WatchedEvent;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.Watcher.Event.EventType;
import org.apache.zookeeper.Watcher.Event.KeeperState;
import org.apache.zookeeper.ZooKeeper;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Follows a client through its connections and sessions, and sends the heartbeat. Unless a method
 * says otherwise, it runs on {@link #scheduler()}.
 *
 * <pre>
 * State       handle  pipeline  Next
 * no session  null    null      connected, when Curator has a new session
 * connected   set     in use    suspended, when a request or the connection fails
 * suspended   set     null      resuming, on a new connection
 * resuming    set     not yet   connected, when the server has listed the session's nodes
 * </pre>
 *
 * <p>Any state leads to "no session" when the session expires or the client closes.
 *
 * <p>Invariant: {@link #pipeline()} returns a pipeline only after every request of an earlier one
 * has either run or never will, and the listener is then told which nodes the session has.
 */
public final class Session {
  private static final Logger LOG = LoggerFactory.getLogger(Session.class);

  /** A write confirms only requests that are lease/4 old (see {@link Validity}): 2/7 > 1/4. */
  private static final int HEARTBEATS_PER_LEASE = 7;

  /**
   * After this many unanswered heartbeats we move to the next server. The client itself would wait
   * for 2/3 of the lease, which no hold survives. 2/7 of it outlasts a short stall of the server,
   * and leaves time to reconnect.
   */
  private static final int MAX_SILENT_HEARTBEATS = 2;

  private static final long MIN_TIMEOUT_MILLIS = 100;
  private static final String SESSION_ENDED = "its ZooKeeper session expired or was closed";

  /** Longer than the engine gives a lost hold's listeners. */
  private static final Duration LOSS_NOTICE_TIMEOUT = Duration.ofSeconds(2);

  /** What happens to the session. */
  public interface Listener {
    /** Tells whether anything is held or wanted, so that the heartbeat must be a write. */
    boolean isBusy();

    /** There is a new pipeline, and these are the paths of all the session's nodes. */
    void resumed(Pipeline pipeline, List<String> ephemerals);

    /** There is no pipeline, or a new {@link #problem} keeps it so. The session may yet live. */
    void suspended();

    /** The session is over, and its nodes are gone or about to go. */
    void ended(String reason);

    /** Returns a future for when the engine has ended every attempt that holds a lock now. */
    CompletableFuture<?> whenHoldsEnd();

    /** The session lives on, but may now end sooner than an earlier {@link #validUntil} said. */
    void leaseShortened();

    /** A heartbeat is about to be sent. */
    void heartbeat(Pipeline pipeline);

    /** A heartbeat has set {@link #validUntil}. */
    void confirmed();

    /** A watch is used up, because its node was deleted or for any other reason. */
    void watchEnded(String path, boolean deleted);
  }

  private final CuratorClient client;
  private final String root;
  private final Scheduler scheduler;
  private final Watcher watcher = this::watchFired;
  private final HandleTracker tracker;

  private volatile Timing timing;
  private @Nullable Listener listener;
  private Consumer<Pipeline> onResumed = unused -> {};
  private @Nullable ZooKeeper handle;
  private @Nullable Validity validity;
  private @Nullable Pipeline pipeline;
  private boolean resumed;
  private @Nullable Code breakCode;
  private String reportedProblem = "";
  private @Nullable Future<?> nextHeartbeat;

  /**
   * Creates a session that does nothing until it is started.
   *
   * @param poller one thread on which calls to Curator may block
   */
  public Session(
      CuratorClient client, String root, Timing timing, Scheduler scheduler, Executor poller) {
    this.client = client;
    this.root = root;
    this.timing = timing;
    this.scheduler = scheduler;
    this.tracker =
        new HandleTracker(
            client,
            poller,
            (seen, up) -> scheduler.execute(() -> follow(seen, up)),
            this::tellHoldersBeforeClose);
  }

  /** Connects. The second callback follows {@link Listener#resumed}. For any thread. */
  public void start(Listener listener, Consumer<Pipeline> onResumed) {
    this.listener = listener;
    this.onResumed = onResumed;
    tracker.start();
    client.start(scheduler, tracker::poll);
    tracker.poll();
    scheduler.execute(this::scheduleHeartbeat);
  }

  /** Stops following the client. For any thread. */
  public void stop() {
    tracker.stop();
  }

  /** Returns the scheduler that all of the backend's state is confined to. For any thread. */
  public Scheduler scheduler() {
    return scheduler;
  }

  /** Returns the times, with the lease that the server granted once it has. For any thread. */
  public Timing timing() {
    return timing;
  }

  /** Returns the pipeline, or null while there is no connection. */
  public @Nullable Pipeline pipeline() {
    return resumed ? pipeline : null;
  }

  /** Returns the handle of a session that has begun and is not known to be over, or null. */
  public @Nullable ZooKeeper handle() {
    return handle;
  }

  /**
   * Gives up a session that the servers have forgotten, if it is still the current one. Curator
   * then opens a new one, as it would by itself after a session timeout without a connection.
   */
  public void abandon(ZooKeeper forgotten, String reason) {
    if (forgotten.equals(handle) && pipeline() == null) {
      end(reason);
      ClientInternals.expireSession(forgotten);
    }
  }

  /** Says why there is no pipeline. */
  public MutexUnavailableException problem() {
    return new MutexUnavailableException(describeProblem());
  }

  /** Notes that a write sent at this time has succeeded. */
  public void wrote(long sentAt) {
    if (validity != null) {
      validity.wrote(sentAt);
    }
  }

  /** Returns until when the session's nodes are safe, on the scheduler's clock. */
  public long validUntil() {
    return validity == null ? scheduler.now() : validity.until();
  }

  /** Tells whether a hold that began now would last until heartbeats extend it. */
  public boolean isValidForAGrant() {
    return validUntil() - scheduler.now() > 2 * heartbeatInterval();
  }

  private Listener listener() {
    return requireNonNull(listener);
  }

  private String describeProblem() {
    if (breakCode == Code.SESSIONCLOSEDREQUIRESASLAUTH || breakCode == Code.AUTHFAILED) {
      return "the server did not accept this client's authentication (" + breakCode + ")";
    }
    if (breakCode == Code.NOTREADONLY) {
      return "the server is read-only: it has lost touch with its quorum";
    }
    return breakCode == Code.THROTTLEDOP ? "the server is overloaded" : client.problem();
  }

  /** Closing frees the locks at once, so it is held up until their holders' listeners have run. */
  private void tellHoldersBeforeClose() {
    CompletableFuture<Void> told = new CompletableFuture<>();
    scheduler.execute(
        () -> {
          var unused = listener().whenHoldsEnd().thenRun(() -> told.complete(null));
          follow(null, false);
        });
    scheduler.atMost(LOSS_NOTICE_TIMEOUT.toNanos(), told).join();
  }

  private void end(String reason) {
    suspend();
    handle = null;
    validity = null;
    listener().ended(reason);
  }

  private void follow(@Nullable ZooKeeper reported, boolean connected) {
    // A report from before the client began to close must not bring its session back into use.
    ZooKeeper seen = tracker.isRunning() ? reported : null;
    ZooKeeper.States state = seen == null ? ZooKeeper.States.CLOSED : seen.getState();
    if (handle != null && (!handle.equals(seen) || !state.isAlive())) {
      end(seen == null ? client.problem() : SESSION_ENDED);
    }
    if (seen == null || !connected || state != ZooKeeper.States.CONNECTED) {
      if (seen != null && state == ZooKeeper.States.AUTH_FAILED) {
        breakCode = Code.AUTHFAILED;
        client.logInAgain(seen);
      } else if (state == ZooKeeper.States.CONNECTEDREADONLY) {
        breakCode = Code.NOTREADONLY;
      }
      suspend();
      return;
    }
    if (handle != null && !leaseOf(seen).equals(timing.lease())) {
      renegotiated(seen);
    }
    if (pipeline == null) {
      connect(seen);
    }
  }

  /** Each connection settles the timeout anew, within the bounds of the server that it reaches. */
  private void renegotiated(ZooKeeper connected) {
    Duration before = timing.lease();
    suspend();
    begin(connected);
    if (timing.lease().compareTo(before) < 0) {
      listener().leaseShortened();
    }
  }

  private static Duration leaseOf(ZooKeeper connected) {
    return Duration.ofMillis(Math.max(MIN_TIMEOUT_MILLIS, connected.getSessionTimeout()));
  }

  private void connect(ZooKeeper connected) {
    Validity known = validity;
    Validity current = known != null ? known : begin(connected);
    Pipeline fresh = new Pipeline(connected, scheduler, watcher, client.isShared(), this::broke);
    pipeline = fresh;
    if (known == null) {
      resume(fresh, current, List.of());
      return;
    }
    // After the sync, a request from the old connection has either run or never will.
    fresh.sync(() -> {});
    fresh.ephemerals(
        reply -> {
          if (reply.ok()) {
            resume(fresh, current, reply.value());
          } else {
            broke(reply.code());
          }
        });
  }

  private Validity begin(ZooKeeper connected) {
    Duration granted = leaseOf(connected);
    if (granted.toMillis() != timing.lease().toMillis() && !client.isShared()) {
      LOG.warn(
          "ZooKeeper granted a lease of {} instead of {}: see its minSessionTimeout and"
              + " maxSessionTimeout",
          Durations.format(granted),
          Durations.format(timing.lease()));
    }
    timing = timing.withLease(granted);
    long now = scheduler.now();
    Validity fresh = new Validity(timing, now);
    if (client.connectingSince().isEmpty()) {
      fresh.joinedAt(now);
    }
    handle = connected;
    validity = fresh;
    return fresh;
  }

  private void resume(Pipeline fresh, Validity current, List<String> ephemerals) {
    client.connectingSince().ifPresent(current::connectedAfter);
    resumed = true;
    reportedProblem = "";
    listener().resumed(fresh, ephemerals);
    onResumed.accept(fresh);
    heartbeat();
  }

  private void broke(Code code) {
    breakCode = code;
    suspend();
    // Any other break may leave the connection up. The next heartbeat tries again, which paces
    // that.
    if (code == Code.CONNECTIONLOSS || code == Code.SESSIONEXPIRED || code == Code.AUTHFAILED) {
      tracker.poll();
    }
  }

  private void suspend() {
    if (pipeline != null) {
      pipeline.end();
    }
    pipeline = null;
    resumed = false;
    String problem = describeProblem();
    if (!problem.equals(reportedProblem)) {
      reportedProblem = problem;
      listener().suspended();
    }
  }

  private void heartbeat() {
    scheduleHeartbeat();
    if (pipeline != null && pipeline.countHeartbeat() == MAX_SILENT_HEARTBEATS) {
      client.reconnect();
    }
    Pipeline open = pipeline();
    Validity current = validity;
    if (open == null || current == null) {
      tracker.poll();
      return;
    }
    listener().heartbeat(open);
    long sentAt = scheduler.now();
    if (!listener().isBusy()) {
      // This replaces the client's own ping, whose answer it would hide from Validity.
      open.statAtOnce(root, reply -> answered(current, sentAt));
      return;
    }
    open.checkAtOnce(
        root,
        reply -> {
          answered(current, sentAt);
          // The leader checks the session before the node, and commits a failed multi as well.
          if (reply.ok() || reply.missing() || reply.code() == Code.NOAUTH) {
            current.wrote(sentAt);
            listener().confirmed();
          }
        });
  }

  private void answered(Validity current, long sentAt) {
    breakCode = null;
    current.answered(sentAt, scheduler.now());
  }

  private void scheduleHeartbeat() {
    if (nextHeartbeat != null) {
      nextHeartbeat.cancel(false);
    }
    nextHeartbeat = scheduler.after(heartbeatInterval(), this::heartbeat);
  }

  private long heartbeatInterval() {
    return timing.lease().toNanos() / HEARTBEATS_PER_LEASE;
  }

  private void watchFired(WatchedEvent event) {
    if (event.getType() != EventType.None) {
      boolean deleted = event.getType() == EventType.NodeDeleted;
      scheduler.execute(() -> listener().watchEnded(event.getPath(), deleted));
    } else if (event.getState() == KeeperState.Disconnected) {
      // A client can be set to drop its watches here, however soon it is connected again.
      scheduler.execute(() -> broke(Code.CONNECTIONLOSS));
    } else {
      // Curator reports nothing if its handle is closed behind its back.
      scheduler.execute(this::endIfClosed);
      tracker.poll();
    }
  }

  private void endIfClosed() {
    if (handle != null && !handle.getState().isAlive()) {
      end(SESSION_ENDED);
    }
  }
}
