package io.dmutex.peer.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.MutexInfo;
import io.dmutex.peer.internal.net.PeerSettings;
import io.dmutex.peer.internal.net.Router;
import io.dmutex.peer.internal.net.Transport;
import io.dmutex.peer.internal.node.Guest;
import io.dmutex.peer.internal.node.Member;
import io.dmutex.peer.internal.node.Node;
import io.dmutex.peer.internal.node.Query;
import io.dmutex.peer.internal.node.Sighting;
import io.dmutex.peer.internal.view.Lease;
import io.dmutex.peer.internal.view.Roster;
import io.dmutex.peer.internal.wire.Traffic;
import io.dmutex.peer.internal.wire.Wire;
import io.dmutex.spi.Address;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Backend;
import io.dmutex.spi.DaemonThreads;
import io.dmutex.spi.Durations;
import io.dmutex.spi.Finding;
import io.dmutex.spi.MutexUri;
import io.dmutex.spi.Ticket;
import io.dmutex.spi.Timing;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A member or a guest on real sockets. Every call becomes a task for its one event loop. */
public final class PeerBackend implements Backend {
  private static final Logger LOG = LoggerFactory.getLogger(PeerBackend.class);
  private static final Duration LAST_WORDS = Duration.ofMillis(250);
  private static final Duration BETWEEN_CHECKS = Duration.ofMillis(20);

  private final PeerSettings settings;
  private final Timing timing;
  private final Lease lease;
  private final DaemonThreads threads = new DaemonThreads();
  private final ExecutorService lookups = Executors.newCachedThreadPool(threads.factory("lookup"));
  private final EventLoopGroup group = newGroup(threads);
  private final EventLoop loop = group.next();
  private final Transport transport;
  private final Node node;
  private List<Integer> loggedView = List.of();
  private long tickedAt;

  /** Starts to join or visit the group. A member's port is bound when this returns. */
  public PeerBackend(PeerSettings settings, Timing timing, Router router) {
    this.settings = settings;
    this.timing = timing;
    lease = new Lease(timing);
    transport =
        new Transport(
            settings, lease, loop, lookups, router, around -> newNode(settings, timing, around));
    node = transport.node();
    try {
      transport.listen();
    } catch (RuntimeException e) {
      stopThreads();
      throw e;
    }
    tickedAt = System.nanoTime();
    loop.scheduleWithFixedDelay(this::tick, 0, lease.tick(), NANOSECONDS);
  }

  /** Opens the backend that a URI describes, but for its token floor. */
  public static PeerBackend open(MutexUri uri, Router router) {
    return new PeerBackend(new PeerSettings(uri), uri.timing(), router);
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
    return "the " + settings.scheme() + " group at " + PeerSettings.format(settings.members());
  }

  @Override
  public Ticket request(Attempt attempt) {
    LoopTicket ticket = new LoopTicket();
    boolean hurried = attempt.waits() && lease.isShortWait(attempt.maxWaitNanos());
    loop.execute(() -> ticket.issued = node.request(attempt, hurried));
    return ticket;
  }

  @Override
  public CompletableFuture<Optional<MutexInfo>> inspect(String name) {
    return survey(
        Query.inspect(name), found -> found.stream().findFirst().map(PeerBackend::toInfo));
  }

  @Override
  public CompletableFuture<List<MutexInfo>> list(String prefix, int limit) {
    return survey(
        Query.list(prefix, limit), found -> found.stream().map(PeerBackend::toInfo).toList());
  }

  @Override
  public CompletableFuture<Boolean> breakHold(String name, String holdId) {
    // No hold has an id that is too long to send, and none has an empty one.
    String id = holdId.getBytes(UTF_8).length > Wire.LONGEST_HOLD_ID ? "" : holdId;
    return survey(Query.breakHold(name, id), broken -> !broken.isEmpty());
  }

  @Override
  public CompletableFuture<List<Finding>> check() {
    CompletableFuture<List<Finding>> findings = new CompletableFuture<>();
    loop.execute(() -> check(findings));
    explainIfLate(findings);
    return findings;
  }

  @Override
  public void close() {
    if (loop.isShuttingDown()) {
      return;
    }
    CompletableFuture<Void> gone = new CompletableFuture<>();
    loop.execute(() -> node.leave().thenRunAsync(() -> hangUp(gone), loop));
    loop.schedule(() -> gone.complete(null), 2 * lease.length(), NANOSECONDS);
    gone.join();
    stopThreads();
  }

  private void hangUp(CompletableFuture<Void> gone) {
    transport.finish().thenRun(() -> gone.complete(null));
    loop.schedule(() -> gone.complete(null), LAST_WORDS.toNanos(), NANOSECONDS);
  }

  private void stopThreads() {
    group.shutdownGracefully(0, LAST_WORDS.toNanos(), NANOSECONDS);
    lookups.shutdownNow();
    threads.awaitEnd(Timing.DEFAULT.timeout());
  }

  private void tick() {
    Duration gap = Duration.ofNanos(System.nanoTime() - tickedAt);
    tickedAt += gap.toNanos();
    if (gap.toNanos() > lease.idle()) {
      LOG.warn(
          "This process did not run for {}, which endangers its holds in {}",
          Durations.format(gap.truncatedTo(ChronoUnit.MILLIS)),
          describe());
    }
    try {
      transport.tick();
      logView();
    } catch (RuntimeException e) {
      LOG.error("A timer of {} failed", describe(), e); // Thrown on, it would be the last tick.
    }
  }

  private void logView() {
    List<Integer> view = node.grantingView();
    if (!settings.isMember() || view.equals(loggedView)) {
      return;
    }
    loggedView = view;
    Address self = settings.members().get(settings.slot());
    if (view.isEmpty()) {
      LOG.info("{} has stopped granting: {}", self, node.trouble().getMessage());
    } else {
      List<Address> members = view.stream().map(settings.members()::get).toList();
      LOG.info("{} is granting in the view {}", self, PeerSettings.format(members));
    }
  }

  private <T> CompletableFuture<T> survey(Query query, Function<List<Sighting>, T> reading) {
    CompletableFuture<List<Sighting>> answer = new CompletableFuture<>();
    CompletableFuture<T> result = answer.thenApply(reading);
    result.whenComplete((value, failure) -> answer.cancel(false));
    loop.execute(() -> node.survey(query, answer));
    explainIfLate(result);
    return result;
  }

  private void check(CompletableFuture<List<Finding>> findings) {
    List<Integer> view = node.grantingView();
    if (!view.isEmpty() && !transport.groupList().isEmpty()) {
      findings.complete(Checks.of(timing, transport.groupList(), view));
    } else if (node.trouble().isLasting()) {
      findings.completeExceptionally(node.trouble());
    } else if (!findings.isDone()) {
      loop.schedule(() -> check(findings), BETWEEN_CHECKS.toNanos(), NANOSECONDS);
    }
  }

  /** Gives the reason, if there is one, just before the engine would give up without it. */
  private void explainIfLate(CompletableFuture<?> call) {
    Runnable explain =
        () -> {
          if (node.grantingView().isEmpty()) {
            call.completeExceptionally(node.trouble());
          }
        };
    Future<?> timer = loop.schedule(explain, timing.timeout().toNanos() / 10 * 9, NANOSECONDS);
    call.whenComplete((value, failure) -> timer.cancel(false));
  }

  private static Node newNode(PeerSettings settings, Timing timing, Transport transport) {
    int members = settings.members().size();
    Lease lease = new Lease(timing);
    return settings.isMember()
        ? new Member(
            settings.scheme(), new Roster(members, settings.slot()), lease, transport, transport)
        : new Guest(members, lease, transport, transport);
  }

  @SuppressWarnings("deprecation") // What replaces it in Netty 4.2 is not in 4.1.
  private static EventLoopGroup newGroup(DaemonThreads threads) {
    return new io.netty.channel.nio.NioEventLoopGroup(1, threads.factory("peer"));
  }

  private static MutexInfo toInfo(Sighting seen) {
    Instant since = Instant.EPOCH.plus(seen.sinceMicros(), ChronoUnit.MICROS);
    return MutexInfo.of(
        seen.name(), seen.holdId(), seen.holder(), since, seen.token(), seen.waiters());
  }

  /** A ticket that exists before the loop has run its request. */
  private final class LoopTicket implements Ticket {
    @Nullable Ticket issued;

    @Override
    public CompletableFuture<Ending> end() {
      CompletableFuture<Ending> ending = new CompletableFuture<>();
      try {
        loop.execute(
            () -> {
              if (issued == null) {
                ending.complete(Ending.ENDED);
              } else {
                issued.end().thenAccept(ending::complete);
              }
            });
      } catch (RejectedExecutionException closed) {
        ending.complete(Ending.ENDED);
      }
      return ending;
    }
  }
}
