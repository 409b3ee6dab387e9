package io.dmutex.peer.internal.net;

import io.dmutex.MutexUnavailableException;
import io.dmutex.peer.internal.wire.Handshakes.Terms;
import io.dmutex.peer.internal.wire.Wire;
import io.dmutex.spi.Address;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.IntSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A member's listening socket, and the strangers on it that have yet to prove themselves. */
final class Listener {
  static final int MOST_GUESTS = 4096;

  /** Each may have buffered one frame. Past this the oldest goes, so a flood locks nobody out. */
  static final int MOST_STRANGERS = 256;

  private static final Logger LOG = LoggerFactory.getLogger(Listener.class);
  private static final long BETWEEN_WARNINGS = Duration.ofSeconds(10).toNanos();

  private final PeerSettings settings;
  private final Handshake.Credentials credentials;
  private final IntSupplier guests;
  private final BiConsumer<Channel, Terms> admit;
  private final Set<Channel> strangers = new LinkedHashSet<>();
  private long quietUntil = System.nanoTime();

  Listener(
      PeerSettings settings,
      Handshake.Credentials credentials,
      IntSupplier guests,
      BiConsumer<Channel, Terms> admit) {
    this.settings = settings;
    this.credentials = credentials;
    this.guests = guests;
    this.admit = admit;
  }

  /** Binds, from outside the loop, and returns the listening channel. */
  Channel bind(Address address, EventLoop loop) {
    InetSocketAddress local = new InetSocketAddress(address.host(), address.port());
    if (local.isUnresolved()) {
      throw cannotListen(address, "the host name does not resolve; listen= binds another address");
    }
    settings.checkMayListenOn(local.getAddress());
    ChannelFuture bound =
        new ServerBootstrap()
            .group(loop)
            .channel(NioServerSocketChannel.class)
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    accept(channel);
                  }
                })
            .bind(local)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw cannotListen(address, String.valueOf(bound.cause().getMessage()));
    }
    return bound.channel();
  }

  void accept(Channel channel) {
    strangers.add(channel);
    if (strangers.size() > MOST_STRANGERS) {
      Channel oldest = strangers.iterator().next();
      strangers.remove(oldest);
      oldest.close();
    }
    settings.tls.secureAccepted(channel);
    Handshake.Outcome outcome =
        new Handshake.Outcome() {
          @Override
          public void agreed(Channel same, Terms theirs) {
            strangers.remove(channel);
            admit.accept(channel, theirs);
          }

          @Override
          public void failed(Failure failure) {
            strangers.remove(channel);
            log(channel, failure);
          }

          @Override
          public boolean hasRoomForAGuest() {
            return guests.getAsInt() < MOST_GUESTS;
          }
        };
    channel
        .pipeline()
        .addLast(Wire.newFramer(), new Handshake(credentials, /* dialled= */ false, outcome));
  }

  private void log(Channel channel, Failure failure) {
    // Strangers must not be able to fill the log.
    if (failure.lasting() && System.nanoTime() - quietUntil >= 0) {
      quietUntil = System.nanoTime() + BETWEEN_WARNINGS;
      LOG.warn("Refused {}, which {}", channel.remoteAddress(), failure.text());
    }
  }

  private static MutexUnavailableException cannotListen(Address address, String why) {
    return new MutexUnavailableException("Cannot listen on " + address + ": " + why);
  }
}
