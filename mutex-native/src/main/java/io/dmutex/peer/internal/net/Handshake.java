package io.dmutex.peer.internal.net;

import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.peer.internal.wire.Handshakes;
import io.dmutex.peer.internal.wire.Handshakes.Greeting;
import io.dmutex.peer.internal.wire.Handshakes.Hello;
import io.dmutex.peer.internal.wire.Handshakes.Reason;
import io.dmutex.peer.internal.wire.Handshakes.Refusal;
import io.dmutex.peer.internal.wire.Handshakes.Terms;
import io.dmutex.peer.internal.wire.Wire;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One end of a new connection, until both have proved the secret and compared their terms. The end
 * that dialled signs first, so a stranger who connects gets nothing to test guesses against.
 */
final class Handshake extends SimpleChannelInboundHandler<ByteBuf> {
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final int CHALLENGE_BYTES = 16;

  /** Hears how it ends, once. */
  interface Outcome {
    /** The peer is in. The handshake's handler has left the channel. */
    void agreed(Channel channel, Terms theirs);

    void failed(Failure failure);

    default boolean hasRoomForAGuest() {
      return false;
    }
  }

  /**
   * What every handshake of a process needs.
   *
   * @param patience how many nanoseconds one may take
   */
  record Credentials(Terms terms, Secret secret, long patience) {}

  private final Credentials ours;
  private final boolean dialled;
  private final Outcome outcome;
  private final String challenge;
  private @Nullable String theirChallenge;
  private @Nullable Future<?> timeout;
  private boolean over;

  Handshake(Credentials ours, boolean dialled, Outcome outcome) {
    this.ours = ours;
    this.dialled = dialled;
    this.outcome = outcome;
    byte[] random = new byte[CHALLENGE_BYTES];
    RANDOM.nextBytes(random);
    challenge = HexFormat.of().formatHex(random);
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    Failure silent = Failure.passing("accepts connections but does not answer");
    timeout =
        context
            .executor()
            .schedule(() -> fail(context, silent), ours.patience(), TimeUnit.NANOSECONDS);
    send(context, new Greeting(Wire.VERSION, challenge));
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, ByteBuf frame) {
    if (over) {
      return;
    }
    Message message = Wire.read(frame, 0);
    if (theirChallenge == null && message instanceof Greeting greeting) {
      onGreeting(context, greeting);
    } else if (theirChallenge != null && message instanceof Hello hello) {
      onHello(context, hello);
    } else if (message instanceof Refusal refusal) {
      fail(context, explain(refusal.reason()));
    } else {
      fail(context, Failure.lasting("does not follow the dmutex handshake"));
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
    fail(context, Failure.of(cause));
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    fail(
        context,
        Failure.passing(
            "closed the connection before the handshake; it may need TLS or a certificate"));
  }

  private void onGreeting(ChannelHandlerContext context, Greeting greeting) {
    if (greeting.version() != Wire.VERSION) {
      fail(
          context,
          Failure.lasting(
              "speaks version %d of the wire format, not %d"
                  .formatted(greeting.version(), Wire.VERSION)));
      return;
    }
    theirChallenge = greeting.challenge();
    if (dialled) {
      sendHello(context);
    }
  }

  private void onHello(ChannelHandlerContext context, Hello hello) {
    boolean guest = hello.terms().slot() == Handshakes.GUEST;
    if (!ours.secret().signed(hello, context(!dialled, challenge, theirChallenge))) {
      refuse(context, Reason.WRONG_SECRET);
    } else if (guest && !outcome.hasRoomForAGuest()) {
      refuse(context, Reason.TOO_MANY_GUESTS);
    } else {
      if (!dialled) {
        sendHello(context); // Also when the terms differ, so that both ends can say how.
      }
      conclude(context, hello.terms());
    }
  }

  private void conclude(ChannelHandlerContext context, Terms theirs) {
    Failure mismatch = Failure.ofMismatch(ours.terms(), theirs);
    if (mismatch != null) {
      fail(context, mismatch);
    } else if (finish()) {
      context.pipeline().remove(this);
      outcome.agreed(context.channel(), theirs);
    }
  }

  private void sendHello(ChannelHandlerContext context) {
    send(context, ours.secret().sign(ours.terms(), context(dialled, theirChallenge, challenge)));
  }

  private void refuse(ChannelHandlerContext context, Reason reason) {
    send(context, new Refusal(reason));
    fail(context, explain(reason));
  }

  private void fail(ChannelHandlerContext context, Failure failure) {
    if (finish()) {
      outcome.failed(failure);
      context.close();
    }
  }

  private boolean finish() {
    if (timeout != null) {
      timeout.cancel(false);
    }
    boolean first = !over;
    over = true;
    return first;
  }

  /** Names the signer's end, so that a proof cannot be reflected, nor replayed elsewhere. */
  private static String context(
      boolean signerDialled, @Nullable String verifiers, @Nullable String signers) {
    return (signerDialled ? "dialled " : "accepted ") + verifiers + " " + signers;
  }

  private static Failure explain(Reason reason) {
    return switch (reason) {
      case WRONG_SECRET -> Failure.lasting("has another secret, or only one side has one");
      case TOO_MANY_GUESTS ->
          Failure.passing("has no room for more than " + Listener.MOST_GUESTS + " guests");
    };
  }

  private static void send(ChannelHandlerContext context, Message message) {
    context.writeAndFlush(Unpooled.wrappedBuffer(Wire.bytesOf(message)));
  }
}
