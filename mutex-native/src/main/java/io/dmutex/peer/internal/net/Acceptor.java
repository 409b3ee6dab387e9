package io.dmutex.peer.internal.net;

import io.dmutex.MutexUnavailableException;
import io.dmutex.internal.concurrent.Clock;
import io.dmutex.internal.config.Address;
import io.dmutex.peer.internal.wire.Wire;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A member's listening socket, and the connections on it that are still in their handshake. */
final class Acceptor {
  static final int MAX_GUESTS = 4096;

  /** Each may have buffered one frame. Past this the oldest goes, so a flood locks nobody out. */
  static final int MAX_HANDSHAKES = 256;

  private static final Logger LOG = LoggerFactory.getLogger(Acceptor.class);
  private static final long WARNING_INTERVAL = Duration.ofSeconds(10).toNanos();

  /**
   * A port can stay taken just after its member has closed: a child process that any thread is
   * starting has a copy of every socket for a moment.
   */
  private static final long BIND_TIMEOUT = Duration.ofSeconds(2).toNanos();

  private static final long BIND_RETRY_INTERVAL = Duration.ofMillis(50).toNanos();

  private final PeerSettings settings;
  private final Handshake.Local local;
  private final Clock clock;
  private final IntSupplier guests;
  private final Consumer<Handshake.Agreement> admit;
  private final Set<Channel> handshaking = new LinkedHashSet<>();
  private long quietUntil;

  Acceptor(
      PeerSettings settings,
      Handshake.Local local,
      IntSupplier guests,
      Consumer<Handshake.Agreement> admit) {
    this.settings = settings;
    this.local = local;
    this.guests = guests;
    this.admit = admit;
    clock = local.scheduler();
    quietUntil = clock.now();
  }

  /** Binds, from outside the loop, and returns the socket, which does not yet accept. */
  ListeningSocket bind(Address address, EventLoop loop) {
    InetSocketAddress socket = new InetSocketAddress(address.host(), address.port());
    if (socket.isUnresolved()) {
      throw cannotListen(address, "the host name does not resolve; listen= binds another address");
    }
    settings.checkMayListenOn(socket.getAddress());
    ChannelHandler initializer =
        new ChannelInitializer<>() {
          @Override
          protected void initChannel(Channel channel) {
            accept(channel);
          }
        };
    long deadline = clock.now() + BIND_TIMEOUT;
    while (true) {
      try {
        return new ListeningSocket(socket, loop, initializer);
      } catch (IOException e) {
        if (deadline - clock.now() <= 0 || Thread.currentThread().isInterrupted()) {
          throw cannotListen(address, String.valueOf(e.getMessage()));
        }
        LockSupport.parkNanos(BIND_RETRY_INTERVAL);
      }
    }
  }

  void accept(Channel channel) {
    handshaking.add(channel);
    if (handshaking.size() > MAX_HANDSHAKES) {
      Channel oldest = handshaking.iterator().next();
      handshaking.remove(oldest);
      oldest.close();
    }
    settings.tls.secureAccepted(channel);
    Handshake.Outcome outcome =
        new Handshake.Outcome() {
          @Override
          public void agreed(Handshake.Agreement agreement) {
            handshaking.remove(channel);
            admit.accept(agreement);
          }

          @Override
          public void failed(ConnectFailure failure) {
            handshaking.remove(channel);
            log(channel, failure);
          }

          @Override
          public boolean hasRoomForAGuest() {
            return guests.getAsInt() < MAX_GUESTS;
          }
        };
    channel
        .pipeline()
        .addLast(Wire.newFramer(), new Handshake(local, /* dialled= */ false, outcome));
  }

  private void log(Channel channel, ConnectFailure failure) {
    // Strangers must not be able to fill the log.
    if (failure.lasting() && clock.now() - quietUntil >= 0) {
      quietUntil = clock.now() + WARNING_INTERVAL;
      LOG.warn("Refused {}, which {}", channel.remoteAddress(), failure.text());
    }
  }

  private static MutexUnavailableException cannotListen(Address address, String why) {
    return new MutexUnavailableException("Cannot listen on " + address + ": " + why);
  }
}
