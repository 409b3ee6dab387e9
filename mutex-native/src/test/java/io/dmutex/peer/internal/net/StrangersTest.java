package io.dmutex.peer.internal.net;

import static io.dmutex.peer.Group.PATIENCE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.peer.Group;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.peer.internal.node.Visits;
import io.dmutex.peer.internal.view.Signals;
import io.dmutex.peer.internal.wire.Handshakes;
import io.dmutex.peer.internal.wire.Handshakes.Greeting;
import io.dmutex.peer.internal.wire.Handshakes.Hello;
import io.dmutex.peer.internal.wire.Handshakes.Refusal;
import io.dmutex.peer.internal.wire.Handshakes.Terms;
import io.dmutex.peer.internal.wire.Wire;
import io.dmutex.spi.Address;
import io.dmutex.testkit.proxy.Ports;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.SocketException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever arrives at a member's port, it hangs up, and its group's locks go on. */
@Isolated("Its floods would starve other tests' members, and their work its own")
class StrangersTest {
  private static final String SECRET = "hunter2";
  private static final String CHALLENGE = "0123";
  private static final Terms GUEST =
      new Terms(Scheme.CENTRAL, Duration.ofSeconds(3), List.of(), Handshakes.GUEST);
  private static final Refusal WRONG_SECRET = new Refusal(Handshakes.Reason.WRONG_SECRET);

  private static Group group;
  private static Address member;
  private static Hold hold;

  @BeforeAll
  static void holdALock() throws InterruptedException {
    group = Group.started(Scheme.CENTRAL, 2, "lease=3s&secret=" + SECRET);
    member = group.addresses().get(0);
    hold = group.member(1).mutex("held").acquire(PATIENCE);
  }

  @AfterEach
  void noLockWasDisturbed() throws InterruptedException {
    try (MutexClient guest = group.connect("central://" + member + "?lease=3s&secret=" + SECRET)) {
      guest.mutex("free").acquire(PATIENCE).close();
      assertThat(guest.mutex("held").tryAcquire()).isEmpty();
    }
    assertThat(hold.isValid()).isTrue();
  }

  @AfterAll
  static void stop() {
    group.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "474554202f20485454502f312e310d0a0d0a",
        "aced0005",
        "7fffffff",
        "ffffffff",
        "00000000"
      })
  void otherProtocolsAndImpossibleLengths(String hex) throws IOException {
    try (RawPeer stranger = new RawPeer(member);
        RawPeer guest = admitted()) {
      for (RawPeer peer : List.of(stranger, guest)) {
        peer.send(HexFormat.of().parseHex(hex));
        peer.awaitHangUp();
      }
    }
  }

  @Test
  void randomFrames() throws IOException {
    Random random = new Random(1);
    for (int i = 0; i < 200; i++) {
      byte[] frame = new byte[4 + 100];
      random.nextBytes(frame);
      System.arraycopy(new byte[] {0, 0, 0, 100, (byte) (i % 36)}, 0, frame, 0, 5);
      try (RawPeer peer = i % 2 == 0 ? new RawPeer(member) : admitted()) {
        peer.send(frame);
        peer.awaitHangUp();
      }
    }
  }

  @Test
  void connectionsThatFallSilentBeforeOrAfterTheHandshake() throws IOException {
    List<RawPeer> peers = new ArrayList<>(List.of(admitted()));
    for (int i = 0; i < 2 * Listener.MOST_STRANGERS; i++) {
      RawPeer stranger = new RawPeer(member);
      peers.add(stranger);
      stranger.receive();
      if (i % 2 == 0) {
        stranger.send(new byte[] {0, 0, 0x7f, 0, 1});
      }
    }
    peers.add(admitted());
    for (RawPeer peer : peers) {
      try (peer) {
        peer.awaitHangUp();
      }
    }
  }

  @Test
  void aGuestThatNeverReads() throws IOException {
    byte[] pings =
        new String(Wire.bytesOf(new Visits.Ping(1, 1)), ISO_8859_1)
            .repeat(1000)
            .getBytes(ISO_8859_1);
    try (RawPeer guest = admitted()) {
      assertThatThrownBy(
              () -> {
                // The answers to these would fill 100 MB.
                for (int batch = 0; batch < 2000; batch++) {
                  guest.send(pings);
                }
              })
          .isInstanceOf(SocketException.class);
    }
  }

  @Test
  void aMembersMessageInPlaceOfAProof() throws IOException {
    try (RawPeer stranger = new RawPeer(member)) {
      greet(stranger);
      stranger.send(new Signals.Goodbye(1, 1));
      stranger.awaitHangUp();
    }
  }

  @Test
  void aProofThatWasMadeForAnotherConnection() throws IOException {
    try (RawPeer first = new RawPeer(member);
        RawPeer second = new RawPeer(member)) {
      Hello proof = proofFor(greet(first));
      greet(second);
      second.send(proof);
      first.send(proof);

      assertThat(second.receive()).isEqualTo(WRONG_SECRET);
      assertThat(first.receive()).isInstanceOf(Hello.class);
    }
  }

  @Test
  void aFalseMemberLearnsNoSecretAndCannotEchoTheProof() throws IOException {
    try (ServerSocket server = new ServerSocket()) {
      server.bind(Ports.loopback(0));
      String uri =
          "central://%s:%d?secret=%s".formatted(Ports.LOOPBACK, server.getLocalPort(), SECRET);
      try (MutexClient unused = MutexClient.connect(uri);
          RawPeer guest = new RawPeer(server.accept())) {
        guest.send(guest.receive());
        Hello hello = (Hello) guest.receive();
        guest.send(hello);

        assertThat(new String(Wire.bytesOf(hello), ISO_8859_1)).doesNotContain(SECRET);
        assertThat(guest.receive()).isEqualTo(WRONG_SECRET);
      }
    }
  }

  @Test
  void aMemberOfAnotherVersionIsNamedAsSuch() throws IOException {
    try (ServerSocket server = new ServerSocket()) {
      server.bind(Ports.loopback(0));
      String uri = "central://%s:%d".formatted(Ports.LOOPBACK, server.getLocalPort());
      try (MutexClient client = MutexClient.connect(uri);
          RawPeer guest = new RawPeer(server.accept())) {
        guest.send(new Greeting(Wire.VERSION + 1, "whatever follows"));
        guest.awaitHangUp();

        Group.assertRefused(client, "speaks version 2 of the wire format, not 1");
      }
    }
  }

  private static RawPeer admitted() throws IOException {
    RawPeer guest = new RawPeer(member);
    guest.send(proofFor(greet(guest)));
    assertThat(guest.receive()).isInstanceOf(Hello.class);
    return guest;
  }

  private static Greeting greet(RawPeer peer) throws IOException {
    peer.send(new Greeting(Wire.VERSION, CHALLENGE));
    return (Greeting) peer.receive();
  }

  private static Hello proofFor(Greeting theirs) {
    return new Secret(SECRET).sign(GUEST, "dialled " + theirs.challenge() + " " + CHALLENGE);
  }
}
