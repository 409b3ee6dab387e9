package io.dmutex.peer.internal.net;

import io.dmutex.peer.internal.wire.Handshakes.Terms;
import io.dmutex.peer.internal.wire.Wire;
import io.dmutex.spi.Address;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Connects to one member when asked, looking its name up each time, and remembers what failed. */
final class Dialler implements Handshake.Outcome {
  private static final Logger LOG = LoggerFactory.getLogger(Dialler.class);

  /**
   * What all of a process's diallers use.
   *
   * @param lookups runs name lookups, which block
   * @param gap the least time between two tries, in nanoseconds
   */
  record Shared(
      EventLoop loop,
      Executor lookups,
      Router router,
      Tls tls,
      Handshake.Credentials credentials,
      long gap) {}

  private final Address member;
  private final Shared shared;
  private final BiFunction<Channel, Terms, @Nullable Failure> admit;
  private @Nullable Failure failure;
  private boolean dialling;
  private long notBefore = System.nanoTime();
  private int failures;

  /** Prepares to dial. {@code admit} takes the channel over, or returns its objection. */
  Dialler(Address member, Shared shared, BiFunction<Channel, Terms, @Nullable Failure> admit) {
    this.member = member;
    this.shared = shared;
    this.admit = admit;
  }

  /** Returns what became of the last try, unless there has been a connection since. */
  @Nullable Failure failure() {
    return failure;
  }

  void connected() {
    failure = null;
  }

  void dial() {
    if (!dialling) {
      dialling = true;
      shared.loop().schedule(this::begin, notBefore - System.nanoTime(), TimeUnit.NANOSECONDS);
    }
  }

  @Override
  public void agreed(Channel channel, Terms theirs) {
    Failure objection = admit.apply(channel, theirs);
    if (objection == null) {
      dialling = false;
    } else {
      channel.close();
      failed(objection);
    }
  }

  @Override
  public void failed(Failure news) {
    if (news.lasting() && !news.equals(failure)) {
      LOG.warn("The member {} {}", member, news.text());
    }
    failure = news;
    failures++;
    dialling = false;
  }

  private void begin() {
    notBefore = System.nanoTime() + shared.gap();
    int choice = failures;
    shared.lookups().execute(() -> lookUp(choice));
  }

  /** Runs outside the loop. A name with several addresses gets the next one after each failure. */
  private void lookUp(int choice) {
    Runnable next;
    try {
      Address target = shared.router().route(member);
      InetAddress[] all = InetAddress.getAllByName(target.host());
      next = () -> connect(all[Math.floorMod(choice, all.length)], target.port());
    } catch (UnknownHostException e) {
      next = () -> failed(Failure.of(e));
    }
    try {
      shared.loop().execute(next);
    } catch (RejectedExecutionException closed) {
      LOG.trace("The client was closed during a lookup", closed);
    }
  }

  private void connect(InetAddress address, int port) {
    if (shared.loop().isShuttingDown()) {
      return;
    }
    long patience = TimeUnit.NANOSECONDS.toMillis(shared.credentials().patience());
    new Bootstrap()
        .group(shared.loop())
        .channel(NioSocketChannel.class)
        .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, (int) patience)
        .handler(
            new ChannelInitializer<>() {
              @Override
              protected void initChannel(Channel channel) {
                shared.tls().secureDialled(channel, member);
                channel
                    .pipeline()
                    .addLast(
                        Wire.newFramer(),
                        new Handshake(shared.credentials(), /* dialled= */ true, Dialler.this));
              }
            })
        .connect(address, port)
        .addListener(
            connected -> {
              if (!connected.isSuccess()) {
                failed(Failure.of(connected.cause()));
              }
            });
  }
}
