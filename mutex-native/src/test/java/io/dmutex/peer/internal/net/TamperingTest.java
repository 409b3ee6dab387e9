package io.dmutex.peer.internal.net;

import static io.dmutex.peer.Group.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.internal.config.Address;
import io.dmutex.peer.Group;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.peer.internal.node.GuestMessages;
import io.dmutex.peer.internal.wire.Wire;
import io.dmutex.testkit.proxy.Ports;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Someone between a guest and its member, without the secret, can only break the connection. */
class TamperingTest {
  private static final int PING = 30;
  private static final int PONG = 32;

  enum Tampering {
    INJECT,
    ALTER,
    REPLAY,
    REORDER,
    DROP,
    REFLECT
  }

  @ParameterizedTest
  @EnumSource
  @Execution(ExecutionMode.CONCURRENT)
  void theMemberHangsUpAndTheHoldIsSafe(Tampering tampering) throws Exception {
    try (Group group = Group.started(Scheme.CENTRAL, 1, "lease=4s&secret=s");
        ServerSocket relay = new ServerSocket()) {
      relay.bind(Ports.loopback(0));
      Address detour = new Address(Ports.LOOPBACK, relay.getLocalPort());
      AtomicBoolean first = new AtomicBoolean(true);
      MutexClient guest =
          group.connect(group.guestUri(), member -> first.getAndSet(false) ? detour : member);
      CompletableFuture<Hold> hold = guest.mutex("lock").acquireAsync(TIMEOUT);

      try (Socket toGuest = relay.accept();
          Socket toMember = new Socket()) {
        toMember.connect(Ports.loopback(group.addresses().get(0).port()));
        Relay between = new Relay(toGuest, toMember);
        while (!hold.isDone() || !between.pong.isDone()) {
          between.pass(between.nextPing());
        }
        byte[] ping = between.nextPing();
        // Has the guest send another frame now, which DROP and REORDER need.
        guest.mutex("other").acquireAsync(TIMEOUT);
        tamper(tampering, ping, between).forEach(between::pass);

        between.awaitHangUp();
      }
      assertThat(group.member(0).mutex("lock").tryAcquire()).isEmpty();
      assertThat(hold.get().isValid()).isTrue();
    }
  }

  private static List<byte[]> tamper(Tampering tampering, byte[] ping, Relay between)
      throws IOException {
    return switch (tampering) {
      case INJECT -> List.of(farewellWithTheSignatureOf(ping));
      case ALTER -> {
        ping[Wire.LENGTH_FIELD + 2 * Long.BYTES] ^= 1; // The last byte of its time.
        yield List.of(ping);
      }
      case REPLAY -> List.of(ping, ping);
      case REORDER -> List.of(between.next(), ping);
      case DROP -> List.of(between.next());
      case REFLECT -> List.of(between.pong.join());
    };
  }

  /** Believed, this would free the guest's lock. */
  private static byte[] farewellWithTheSignatureOf(byte[] ping) {
    long session = ByteBuffer.wrap(ping).getLong(Wire.LENGTH_FIELD + 1);
    byte[] endSession = Wire.bytesOf(new GuestMessages.EndSession(session));
    byte[] signature =
        Arrays.copyOfRange(ping, Wire.bytesOf(new GuestMessages.Ping(0, 0)).length, ping.length);
    ByteBuffer frame = ByteBuffer.allocate(endSession.length + signature.length);
    return frame
        .put(endSession)
        .put(signature)
        .putInt(0, frame.capacity() - Wire.LENGTH_FIELD)
        .array();
  }

  /** Passes on the member's frames by itself, and the guest's when it is told to. */
  private static final class Relay {
    final CompletableFuture<byte[]> pong = new CompletableFuture<>();
    private final CompletableFuture<Void> memberHungUp = new CompletableFuture<>();
    private final Socket toGuest;
    private final Socket toMember;

    Relay(Socket toGuest, Socket toMember) {
      this.toGuest = toGuest;
      this.toMember = toMember;
      new Thread(this::passToGuest).start();
    }

    /** Returns the guest's next frame. */
    byte[] next() throws IOException {
      return read(toGuest);
    }

    /** Passes on the guest's frames up to its next heartbeat, and returns that. */
    byte[] nextPing() throws IOException {
      byte[] frame = next();
      while (frame[Wire.LENGTH_FIELD] != PING) {
        pass(frame);
        frame = next();
      }
      return frame;
    }

    void pass(byte[] frame) {
      try {
        toMember.getOutputStream().write(frame);
      } catch (IOException e) {
        memberHungUp.complete(null);
      }
    }

    /** Sends a long frame byte by byte meanwhile, so that silence is no reason to hang up. */
    void awaitHangUp() {
      pass(ByteBuffer.allocate(Wire.LENGTH_FIELD).putInt(Wire.MAX_FRAME / 2).array());
      await("the member hangs up")
          .atMost(TIMEOUT)
          .pollInterval(Duration.ofMillis(20))
          .until(
              () -> {
                pass(new byte[1]);
                return memberHungUp.isDone();
              });
    }

    private void passToGuest() {
      try {
        while (true) {
          byte[] frame = read(toMember);
          toGuest.getOutputStream().write(frame);
          if (frame[Wire.LENGTH_FIELD] == PONG) {
            pong.complete(frame);
          }
        }
      } catch (IOException e) {
        memberHungUp.complete(null);
      }
    }

    private static byte[] read(Socket socket) throws IOException {
      DataInputStream input = new DataInputStream(socket.getInputStream());
      int length = input.readInt();
      return ByteBuffer.allocate(Wire.LENGTH_FIELD + length)
          .putInt(length)
          .put(input.readNBytes(length))
          .array();
    }
  }
}
