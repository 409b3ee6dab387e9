package io.dmutex.peer.internal.net;

import io.dmutex.internal.config.Address;
import io.dmutex.internal.config.HostLookup;
import io.dmutex.peer.internal.wire.Wire;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Connects to one member when asked, looking its name up each time, and remembers what failed. */
final class Connector implements Handshake.Outcome {
  private static final Logger LOG = LoggerFactory.getLogger(Connector.class);

  /**
   * What all of a process's connectors use.
   *
   * @param lookups runs name lookups, which block
   * @param gap the least time between two tries, in nanoseconds
   */
  record Shared(
      LoopScheduler scheduler,
      Executor lookups,
      Router router,
      Tls tls,
      Handshake.Local local,
      long gap) {}

  private final Address member;
  private final Shared shared;
  private final Function<Handshake.Agreement, @Nullable ConnectFailure> admit;
  private final Map<String, HostLookup> hosts = new ConcurrentHashMap<>();
  private @Nullable ConnectFailure failure;
  private CompletableFuture<Void> attempt = CompletableFuture.completedFuture(null);
  private long notBefore;
  private int failures;

  /** Prepares to dial. {@code admit} takes the channel over, or returns its objection. */
  Connector(
      Address member,
      Shared shared,
      Function<Handshake.Agreement, @Nullable ConnectFailure> admit) {
    this.member = member;
    this.shared = shared;
    this.admit = admit;
    notBefore = shared.scheduler().now();
  }

  /** Returns what became of the last try, unless there has been a connection since. */
  @Nullable ConnectFailure failure() {
    return failure;
  }

  void connected() {
    failure = null;
  }

  /** Starts a try, unless one is under way. The future completes when that has ended. */
  CompletableFuture<Void> dial() {
    if (attempt.isDone()) {
      attempt = new CompletableFuture<>();
      shared.scheduler().after(notBefore - shared.scheduler().now(), this::begin);
    }
    return attempt;
  }

  @Override
  public void agreed(Handshake.Agreement agreement) {
    ConnectFailure objection = admit.apply(agreement);
    if (objection == null) {
      attempt.complete(null);
    } else {
      agreement.channel().close();
      failed(objection);
    }
  }

  @Override
  public void failed(ConnectFailure news) {
    if (news.lasting() && !news.equals(failure)) {
      LOG.warn("The member {} {}", member, news.text());
    }
    failure = news;
    failures++;
    attempt.complete(null);
  }

  private void begin() {
    notBefore = shared.scheduler().now() + shared.gap();
    int choice = failures;
    try {
      shared.lookups().execute(() -> lookUp(choice));
    } catch (RejectedExecutionException closing) {
      failed(ConnectFailure.of(closing));
    }
  }

  /** Runs outside the loop. A name with several addresses gets the next one after each failure. */
  private void lookUp(int choice) {
    Runnable next;
    try {
      Address target = shared.router().route(member);
      InetAddress address =
          hosts
              .computeIfAbsent(target.host(), host -> new HostLookup(host, shared.lookups()))
              .address(choice, Duration.ofNanos(shared.local().timeout()));
      next = () -> connect(address, target.port());
    } catch (UnknownHostException | RejectedExecutionException e) {
      next = () -> failed(ConnectFailure.of(e));
    }
    try {
      shared.scheduler().execute(next);
    } catch (RejectedExecutionException closed) {
      LOG.trace("The client was closed during a lookup", closed);
    }
  }

  private void connect(InetAddress address, int port) {
    if (shared.scheduler().loop().isShuttingDown()) {
      return;
    }
    long timeout = TimeUnit.NANOSECONDS.toMillis(shared.local().timeout());
    new Bootstrap()
        .group(shared.scheduler().loop())
        .channel(NioSocketChannel.class)
        .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, (int) timeout)
        .handler(
            new ChannelInitializer<>() {
              @Override
              protected void initChannel(Channel channel) {
                shared.tls().secureDialled(channel, member);
                channel
                    .pipeline()
                    .addLast(
                        Wire.newFramer(),
                        new Handshake(shared.local(), /* dialled= */ true, Connector.this));
              }
            })
        .connect(address, port)
        .addListener(
            connected -> {
              if (!connected.isSuccess()) {
                failed(ConnectFailure.of(connected.cause()));
              }
            });
  }
}
