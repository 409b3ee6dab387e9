package io.dmutex.peer.internal.net;

import io.dmutex.internal.concurrent.Scheduler;
import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.peer.internal.net.Secret.Direction;
import io.dmutex.peer.internal.node.Node;
import io.dmutex.peer.internal.view.GroupConfig;
import io.dmutex.peer.internal.view.Presence;
import io.dmutex.peer.internal.wire.Handshakes.Greeting;
import io.dmutex.peer.internal.wire.Handshakes.Hello;
import io.dmutex.peer.internal.wire.Handshakes.Proof;
import io.dmutex.peer.internal.wire.Handshakes.Reason;
import io.dmutex.peer.internal.wire.Handshakes.Refusal;
import io.dmutex.peer.internal.wire.Wire;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * One end of a new connection, until both have proved the secret and compared their configurations.
 *
 * <pre>
 * State                Until                      Then
 * awaiting Greeting    the peer's challenge       the end that dialled sends Hello and Proof
 * awaiting Hello       the peer's configuration   it is kept, but not believed yet
 * awaiting Proof       the Hello's signature      the end that accepted sends Hello and Proof
 * over                                            the outcome has heard "agreed" or "failed"
 * </pre>
 *
 * <p>Any other frame, or the time-out, fails it. Invariant: the node hears nothing from a peer
 * before its proof has been checked. The end that dialled signs first, so a stranger who connects
 * gets no signature to test guesses against. It signs with each secret that it has, and the other
 * end answers with the one that the connection then uses.
 */
final class Handshake extends SimpleChannelInboundHandler<ByteBuf> {
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final int CHALLENGE_BYTES = 16;

  /** A peer that has been admitted, and what guards the frames that follow. */
  record Agreement(
      Channel channel,
      boolean dialled,
      GroupConfig theirs,
      FrameAuthenticator outgoing,
      FrameAuthenticator incoming) {}

  /** Hears how it ends, once. */
  interface Outcome {
    /** The peer is admitted. The handshake's handler has left the channel. */
    void agreed(Agreement agreement);

    void failed(ConnectFailure failure);

    default boolean hasRoomForAGuest() {
      return false;
    }
  }

  /**
   * This process's side of every handshake.
   *
   * @param node gives this end's presence, and hears the other's even if the configurations differ
   * @param timeout how many nanoseconds one may take
   */
  record Local(GroupConfig config, Secrets secrets, Node node, Scheduler scheduler, long timeout) {}

  private final Local ours;
  private final boolean dialled;
  private final Outcome outcome;
  private final String challenge;
  private @Nullable Direction outgoing;

  /** Those that this connection may still use. The peer's proof leaves one. */
  private List<Secret> secrets = List.of();

  private @Nullable Hello theirHello;

  /** As it was sent and signed, with any fields that a later release has added. */
  private byte[] theirHelloBytes = {};

  /** The number of the presence that this end has sent, or 0. */
  private long sentPresence;

  private @Nullable Future<?> timer;
  private boolean over;

  Handshake(Local ours, boolean dialled, Outcome outcome) {
    this.ours = ours;
    this.dialled = dialled;
    this.outcome = outcome;
    byte[] random = new byte[CHALLENGE_BYTES];
    RANDOM.nextBytes(random);
    challenge = HexFormat.of().formatHex(random);
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    ConnectFailure silent = ConnectFailure.temporary("accepts connections but does not answer");
    timer = ours.scheduler().after(ours.timeout(), () -> fail(context, silent));
    send(context, new Greeting(Wire.VERSION, challenge));
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, ByteBuf frame) {
    if (over) {
      return;
    }
    Message message = Wire.read(frame.slice(), 0);
    if (outgoing == null && message instanceof Greeting greeting) {
      onGreeting(context, greeting);
    } else if (outgoing != null && theirHello == null && message instanceof Hello hello) {
      theirHello = hello;
      theirHelloBytes = ByteBufUtil.getBytes(frame);
    } else if (outgoing != null && theirHello != null && message instanceof Proof proof) {
      onProof(context, outgoing, theirHello, proof);
    } else if (message instanceof Refusal refusal) {
      fail(context, explain(refusal.reason()));
    } else {
      fail(context, ConnectFailure.lasting("does not follow the dmutex handshake"));
    }
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    // This comes before the channel is closed, and says more.
    if (event instanceof SslHandshakeCompletionEvent tls && !tls.isSuccess()) {
      exceptionCaught(context, tls.cause());
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    fail(context, ConnectFailure.of(cause));
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    fail(
        context,
        ConnectFailure.temporary(
            "closed the connection before the handshake; it may need TLS or a certificate"));
  }

  private void onGreeting(ChannelHandlerContext context, Greeting greeting) {
    if (greeting.version() != Wire.VERSION) {
      fail(
          context,
          ConnectFailure.lasting(
              "speaks version %d of the wire format, not %d"
                  .formatted(greeting.version(), Wire.VERSION)));
      return;
    }
    secrets = ours.secrets().current();
    outgoing = new Direction(dialled, greeting.challenge(), challenge);
    if (dialled) {
      sendHello(context, outgoing);
    }
  }

  private void onProof(ChannelHandlerContext context, Direction out, Hello hello, Proof proof) {
    secrets =
        secrets.stream()
            .filter(secret -> secret.signed(out.reversed(), theirHelloBytes, proof))
            .limit(1)
            .toList();
    if (secrets.isEmpty()) {
      refuse(context, Reason.WRONG_SECRET);
    } else if (!hello.config().isMember() && !outcome.hasRoomForAGuest()) {
      refuse(context, Reason.TOO_MANY_GUESTS);
    } else {
      ours.node().meet(hello.config(), hello.presence(), sentPresence);
      if (!dialled) {
        sendHello(
            context, out); // Also when the configurations differ, so that both ends can say how.
      }
      conclude(context, out, hello.config());
    }
  }

  private void conclude(ChannelHandlerContext context, Direction out, GroupConfig theirs) {
    ConnectFailure mismatch = ConnectFailure.ofMismatch(ours.config(), theirs);
    if (mismatch != null) {
      fail(context, mismatch);
    } else if (finish()) {
      context.pipeline().remove(this);
      outcome.agreed(
          new Agreement(
              context.channel(),
              dialled,
              theirs,
              secrets.get(0).authenticator(out),
              secrets.get(0).authenticator(out.reversed())));
    }
  }

  private void sendHello(ChannelHandlerContext context, Direction out) {
    Presence presence = ours.node().presence();
    sentPresence = presence.number();
    byte[] hello = Wire.bytesOf(new Hello(ours.config(), presence));
    byte[] body = Arrays.copyOfRange(hello, Wire.LENGTH_FIELD, hello.length);
    Proof proof = new Proof(secrets.stream().map(secret -> secret.sign(out, body)).toList());
    context.writeAndFlush(Unpooled.wrappedBuffer(hello, Wire.bytesOf(proof)));
  }

  private void refuse(ChannelHandlerContext context, Reason reason) {
    send(context, new Refusal(reason));
    fail(context, explain(reason));
  }

  private void fail(ChannelHandlerContext context, ConnectFailure failure) {
    if (finish()) {
      outcome.failed(failure);
      context.close();
    }
  }

  private boolean finish() {
    if (timer != null) {
      timer.cancel(false);
    }
    boolean first = !over;
    over = true;
    return first;
  }

  private static ConnectFailure explain(Reason reason) {
    return switch (reason) {
      case WRONG_SECRET -> ConnectFailure.lasting("has another secret, or only one side has one");
      case TOO_MANY_GUESTS ->
          ConnectFailure.temporary("has no room for more than " + Acceptor.MAX_GUESTS + " guests");
    };
  }

  private static void send(ChannelHandlerContext context, Message message) {
    context.writeAndFlush(Unpooled.wrappedBuffer(Wire.bytesOf(message)));
  }
}
