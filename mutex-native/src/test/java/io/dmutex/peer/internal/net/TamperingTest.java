package io.dmutex.peer.internal.net;

import static io.dmutex.peer.Group.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.internal.config.Address;
import io.dmutex.peer.Group;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.peer.internal.node.GuestMessages;
import io.dmutex.peer.internal.wire.Wire;
import io.dmutex.testkit.proxy.Ports;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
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
        for (byte[] frame : tamper(tampering, between.nextPing(), between)) {
          between.pass(frame);
        }
        // Heartbeats go on, so the member has no other reason to hang up.
        try {
          for (int i = 0; i < 8 && !between.memberHungUp.isDone(); i++) {
            between.pass(between.nextPing());
          }
        } catch (EOFException guestGaveUp) {
          // It heard nothing more from the member.
        }

        assertThat(between.memberHungUp).isDone();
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
      case REORDER -> List.of(between.nextPing(), ping);
      case DROP -> List.of();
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
    final CompletableFuture<Void> memberHungUp = new CompletableFuture<>();
    private final Socket toGuest;
    private final Socket toMember;

    Relay(Socket toGuest, Socket toMember) {
      this.toGuest = toGuest;
      this.toMember = toMember;
      new Thread(this::passToGuest).start();
    }

    /** Passes on the guest's frames up to its next heartbeat, and returns that. */
    byte[] nextPing() throws IOException {
      byte[] frame = read(toGuest);
      while (frame[Wire.LENGTH_FIELD] != PING) {
        pass(frame);
        frame = read(toGuest);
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
