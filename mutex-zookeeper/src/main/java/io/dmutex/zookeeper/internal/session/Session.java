package io.dmutex.zookeeper.internal.session;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.MutexUnavailableException;
import io.dmutex.spi.Durations;
import io.dmutex.spi.SerialExecutor;
import io.dmutex.spi.Timing;
import io.dmutex.zookeeper.internal.connection.Link;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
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
 * says otherwise, it runs on {@link #serial()}.
 */
public final class Session {
  private static final Logger LOG = LoggerFactory.getLogger(Session.class);

  /** Two intervals are just over the quarter that {@link Validity} must look back. */
  private static final int BEATS_PER_LEASE = 7;

  /**
   * The client would wait on a silent server for two thirds of the lease, which no hold survives.
   * Two intervals are more than the stall that must be ridden out, and leave time to reconnect.
   */
  private static final int MOST_SILENT_BEATS = 2;

  private static final long SHORTEST_TIMEOUT_MILLIS = 100;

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

    /** The session lives on, but may now end sooner than an earlier {@link #validUntil} said. */
    void leaseShortened();

    /** A heartbeat is about to be sent. */
    void beat(Pipeline pipeline);

    /** A heartbeat has set {@link #validUntil}. */
    void confirmed();

    /** A watch is used up, because its node was deleted or for any other reason. */
    void watchEnded(String path, boolean deleted);
  }

  private final Link link;
  private final String root;
  private final ScheduledExecutorService timer;
  private final SerialExecutor serial;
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
  private @Nullable Future<?> nextBeat;

  /** Creates a session that does nothing until it is started. */
  public Session(Link link, String root, Timing timing, ScheduledExecutorService timer) {
    this.link = link;
    this.root = root;
    this.timing = timing;
    this.timer = timer;
    this.serial = new SerialExecutor(timer);
    this.tracker =
        new HandleTracker(
            link.curator(), timer, (seen, up) -> serial.execute(() -> follow(seen, up)));
  }

  /** Connects. The second callback follows {@link Listener#resumed}. For any thread. */
  public void start(Listener listener, Consumer<Pipeline> onResumed) {
    this.listener = listener;
    this.onResumed = onResumed;
    tracker.start();
    link.start(tracker::poll);
    tracker.poll();
    serial.execute(this::scheduleBeat);
  }

  /** Stops following the client. For any thread. */
  public void stop() {
    tracker.stop();
  }

  /** Returns the executor that all of the backend's state is confined to. For any thread. */
  public Executor serial() {
    return serial;
  }

  /** Returns the times, with the lease that the server granted once it has. For any thread. */
  public Timing timing() {
    return timing;
  }

  /**
   * Returns how long a question may wait for a connection: a little less than the engine does, so
   * that the user learns why there is none. For any thread.
   */
  public long answerWithinNanos() {
    return timing.timeout().toNanos() / 10 * 9;
  }

  /** Returns the pipeline, or null while there is no connection. */
  public @Nullable Pipeline pipeline() {
    return resumed ? pipeline : null;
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

  /** Returns until when the session's nodes are safe, as a {@code nanoTime}. */
  public long validUntil() {
    return validity == null ? System.nanoTime() : validity.until();
  }

  /** Tells whether a hold that began now would last until heartbeats extend it. */
  public boolean isValidForAGrant() {
    return validUntil() - System.nanoTime() > 2 * beatInterval();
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
    return breakCode == Code.THROTTLEDOP ? "the server is overloaded" : link.problem();
  }

  private void follow(@Nullable ZooKeeper seen, boolean connected) {
    ZooKeeper.States state = seen == null ? ZooKeeper.States.CLOSED : seen.getState();
    if (handle != null && (!handle.equals(seen) || !state.isAlive())) {
      suspend();
      handle = null;
      validity = null;
      listener().ended(seen == null ? link.problem() : "its ZooKeeper session expired");
    }
    if (seen == null || !connected || state != ZooKeeper.States.CONNECTED) {
      if (state == ZooKeeper.States.AUTH_FAILED) {
        breakCode = Code.AUTHFAILED;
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
    return Duration.ofMillis(Math.max(SHORTEST_TIMEOUT_MILLIS, connected.getSessionTimeout()));
  }

  private void connect(ZooKeeper connected) {
    Validity known = validity;
    Validity current = known != null ? known : begin(connected);
    Pipeline fresh = new Pipeline(connected, serial, watcher, link.isShared(), this::broke);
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
    if (granted.toMillis() != timing.lease().toMillis() && !link.isShared()) {
      LOG.warn(
          "ZooKeeper granted a lease of {} instead of {}: see its minSessionTimeout and"
              + " maxSessionTimeout",
          Durations.format(granted),
          Durations.format(timing.lease()));
    }
    timing = timing.withLease(granted);
    long now = System.nanoTime();
    Validity fresh = new Validity(timing, now);
    if (link.connectingSince().isEmpty()) {
      fresh.joinedAt(now);
    }
    handle = connected;
    validity = fresh;
    return fresh;
  }

  private void resume(Pipeline fresh, Validity current, List<String> ephemerals) {
    link.connectingSince().ifPresent(current::connectedAfter);
    resumed = true;
    reportedProblem = "";
    listener().resumed(fresh, ephemerals);
    onResumed.accept(fresh);
    beat();
  }

  private void broke(Code code) {
    breakCode = code;
    suspend();
    // Any other break may leave the connection up. The next beat tries again, which paces that.
    if (code == Code.CONNECTIONLOSS || code == Code.SESSIONEXPIRED) {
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

  private void beat() {
    scheduleBeat();
    if (pipeline != null && pipeline.countBeat() == MOST_SILENT_BEATS) {
      link.reconnect();
    }
    Pipeline open = pipeline();
    Validity current = validity;
    if (open == null || current == null) {
      tracker.poll();
      return;
    }
    listener().beat(open);
    long sentAt = System.nanoTime();
    if (!listener().isBusy()) {
      // In place of the client's own ping, of which we would learn nothing.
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
    current.answered(sentAt, System.nanoTime());
  }

  private void scheduleBeat() {
    if (nextBeat != null) {
      nextBeat.cancel(false);
    }
    try {
      nextBeat = timer.schedule(() -> serial.execute(this::beat), beatInterval(), NANOSECONDS);
    } catch (RejectedExecutionException closed) {
      nextBeat = null;
    }
  }

  private long beatInterval() {
    return timing.lease().toNanos() / BEATS_PER_LEASE;
  }

  private void watchFired(WatchedEvent event) {
    if (event.getType() != EventType.None) {
      boolean deleted = event.getType() == EventType.NodeDeleted;
      serial.execute(() -> listener().watchEnded(event.getPath(), deleted));
    } else if (event.getState() == KeeperState.Disconnected) {
      // A client can be set to drop its watches here, however soon it is connected again.
      serial.execute(() -> broke(Code.CONNECTIONLOSS));
    } else {
      tracker.poll();
    }
  }
}
