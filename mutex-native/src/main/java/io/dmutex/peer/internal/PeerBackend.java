package io.dmutex.peer.internal;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.internal.concurrent.DaemonThreads;
import io.dmutex.internal.concurrent.Suspensions;
import io.dmutex.internal.config.Address;
import io.dmutex.internal.config.ClientSettings;
import io.dmutex.internal.config.MutexUri;
import io.dmutex.internal.config.Timing;
import io.dmutex.internal.text.Durations;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.peer.internal.net.LoopScheduler;
import io.dmutex.peer.internal.net.PeerSettings;
import io.dmutex.peer.internal.net.Router;
import io.dmutex.peer.internal.net.Transport;
import io.dmutex.peer.internal.node.Guest;
import io.dmutex.peer.internal.node.Member;
import io.dmutex.peer.internal.node.Node;
import io.dmutex.peer.internal.view.GroupConfig;
import io.dmutex.peer.internal.view.LeaseTiming;
import io.dmutex.peer.internal.wire.Traffic;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Backend;
import io.dmutex.spi.BackendAdmin;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;
import io.netty.channel.EventLoopGroup;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A member or a guest on real sockets. Every call becomes a task for its one event loop. */
public final class PeerBackend implements Backend {
  private static final Logger LOG = LoggerFactory.getLogger(PeerBackend.class);
  private static final Duration CLOSE_FLUSH_TIMEOUT = Duration.ofMillis(250);
  private static final Duration LAST_POLL_TIMEOUT = Duration.ofSeconds(2);

  private final PeerSettings settings;
  private final Timing timing;
  private final LeaseTiming lease;
  private final DaemonThreads threads = new DaemonThreads();
  private final ExecutorService lookups = Executors.newCachedThreadPool(threads.factory("lookup"));
  private final ExecutorService accepting =
      Executors.newSingleThreadExecutor(threads.factory("accept"));
  private final EventLoopGroup group = newGroup(threads);
  private final LoopScheduler scheduler = new LoopScheduler(group.next());
  private final Transport transport;
  private final Node node;
  private final PeerAdmin admin;
  private List<Integer> loggedView = List.of();
  private long tickedAt;

  /** Starts to connect to the group. A member's port is bound when this returns. */
  public PeerBackend(
      PeerSettings settings, ClientSettings client, Router router, Suspensions suspensions) {
    this.settings = settings;
    timing = client.timing();
    lease = new LeaseTiming(timing);
    GroupConfig config = settings.config(client);
    Function<Transport, Node> newNode =
        environment ->
            config.isMember()
                ? new Member(config, lease, environment, environment)
                : new Guest(settings.members().size(), lease, environment, environment);
    transport =
        new Transport(settings, config, lease, suspensions, scheduler, lookups, router, newNode);
    node = transport.node();
    admin = new PeerAdmin(transport, scheduler, timing);
    try {
      transport.listen(accepting);
    } catch (RuntimeException e) {
      stopThreads();
      throw e;
    }
    tickedAt = scheduler.now();
    scheduler.execute(this::tick);
    scheduler.every(lease.tick(), this::tick);
  }

  /** Opens the backend that a URI describes. */
  public static PeerBackend open(MutexUri uri, Router router) {
    return new PeerBackend(new PeerSettings(uri), uri.settings(), router, Suspensions.SYSTEM);
  }

  /** Returns the count of what this process has sent since its handshakes. */
  public Traffic traffic() {
    return transport.traffic();
  }

  @Override
  public Timing timing() {
    return timing;
  }

  @Override
  public String describe() {
    return "the " + settings.scheme() + " group at " + GroupConfig.format(settings.members());
  }

  @Override
  public Attempt request(LockRequest request, LockListener listener) {
    LoopAttempt attempt = new LoopAttempt();
    boolean hurried = request.waits() && lease.isShortWait(request.maxWaitNanos());
    scheduler.execute(() -> attempt.issued = node.request(request, listener, hurried));
    return attempt;
  }

  /** A guest's lock passes on at its member, which is a round trip away. */
  @Override
  public boolean passesLocally() {
    return settings.scheme() == Scheme.CENTRAL && settings.isMember();
  }

  /** On the loop, the requests are all queued before the write that the first of them asks for. */
  @Override
  public void together(Runnable requests) {
    try {
      scheduler.execute(requests);
    } catch (RejectedExecutionException closed) {
      requests.run(); // They may be for the backend that has replaced this one.
    }
  }

  @Override
  public BackendAdmin admin() {
    return admin;
  }

  @Override
  public void close() {
    if (group.isShuttingDown()) {
      stopThreads(); // The loop may have died by itself.
      return;
    }
    CompletableFuture<Void> gone =
        CompletableFuture.supplyAsync(node::leave, scheduler)
            .thenCompose(left -> left)
            .thenComposeAsync(left -> hangUp(), scheduler);
    scheduler.atMost(2 * lease.length(), gone).join();
    stopThreads();
  }

  private CompletableFuture<Void> hangUp() {
    return CompletableFuture.allOf(
        scheduler.atMost(LAST_POLL_TIMEOUT.toNanos(), transport.pollOneLastTime()),
        scheduler.atMost(CLOSE_FLUSH_TIMEOUT.toNanos(), transport.finish()));
  }

  private void stopThreads() {
    group.shutdownGracefully(0, CLOSE_FLUSH_TIMEOUT.toNanos(), NANOSECONDS);
    lookups.shutdownNow();
    accepting.shutdownNow();
    threads.awaitEnd(Timing.DEFAULT.timeout());
  }

  private void tick() {
    Duration gap = Duration.ofNanos(scheduler.now() - tickedAt);
    tickedAt += gap.toNanos();
    if (gap.toNanos() > lease.idle()) {
      LOG.warn(
          "This process did not run for {}, which endangers its holds in {}",
          Durations.format(gap.truncatedTo(ChronoUnit.MILLIS)),
          describe());
    }
    transport.tick();
    logView();
  }

  private void logView() {
    List<Integer> view = node.grantingView();
    if (!settings.isMember() || view.equals(loggedView)) {
      return;
    }
    loggedView = view;
    Address self = settings.members().get(settings.slot());
    if (view.isEmpty()) {
      LOG.info("{} has stopped granting: {}", self, node.whyNotGranting().getMessage());
    } else {
      List<Address> members = view.stream().map(settings.members()::get).toList();
      LOG.info("{} is granting in the view {}", self, GroupConfig.format(members));
    }
  }

  @SuppressWarnings("deprecation") // What replaces it in Netty 4.2 is not in 4.1.
  private static EventLoopGroup newGroup(DaemonThreads threads) {
    return new io.netty.channel.nio.NioEventLoopGroup(1, threads.factory("peer"));
  }

  /** Returned to the engine at once, before the loop has passed the request to the node. */
  private final class LoopAttempt implements Attempt {
    @Nullable Attempt issued;

    @Override
    public CompletableFuture<Ending> end() {
      return onLoop(Attempt::end);
    }

    @Override
    public CompletableFuture<Ending> endKeepingMinHold() {
      return onLoop(Attempt::endKeepingMinHold);
    }

    private CompletableFuture<Ending> onLoop(Function<Attempt, CompletableFuture<Ending>> end) {
      CompletableFuture<Ending> ending = new CompletableFuture<>();
      try {
        scheduler.execute(
            () -> {
              if (issued == null) {
                ending.complete(Ending.ENDED);
              } else {
                end.apply(issued).thenAccept(ending::complete);
              }
            });
      } catch (RejectedExecutionException closed) {
        ending.complete(Ending.ENDED);
      }
      return ending;
    }
  }
}
