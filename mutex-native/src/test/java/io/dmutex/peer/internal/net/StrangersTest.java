package io.dmutex.peer.internal.net;

import static io.dmutex.peer.Group.TIMEOUT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.internal.config.Address;
import io.dmutex.peer.Group;
import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.peer.internal.node.GuestMessages;
import io.dmutex.peer.internal.view.GroupConfig;
import io.dmutex.peer.internal.view.MemberMessages;
import io.dmutex.peer.internal.view.Presence;
import io.dmutex.peer.internal.view.ReliableLink;
import io.dmutex.peer.internal.wire.Handshakes;
import io.dmutex.peer.internal.wire.Handshakes.Greeting;
import io.dmutex.peer.internal.wire.Handshakes.Hello;
import io.dmutex.peer.internal.wire.Handshakes.Proof;
import io.dmutex.peer.internal.wire.Handshakes.Refusal;
import io.dmutex.peer.internal.wire.Wire;
import io.dmutex.spi.Holder;
import io.dmutex.spi.LockRequest;
import io.dmutex.testkit.proxy.Ports;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.SocketException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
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
  private static final GroupConfig GUEST =
      new GroupConfig(Scheme.CENTRAL, Duration.ofSeconds(3), 0, List.of(), GroupConfig.GUEST);
  private static final byte[] HELLO = RawPeer.bodyOf(new Hello(GUEST, Presence.NONE));
  private static final Refusal WRONG_SECRET = new Refusal(Handshakes.Reason.WRONG_SECRET);

  private static Group group;
  private static Address member;
  private static Hold hold;

  @BeforeAll
  static void holdALock() throws InterruptedException {
    group = Group.started(Scheme.CENTRAL, 2, "lease=3s&secret=" + SECRET);
    member = group.addresses().get(0);
    hold = group.member(1).mutex("held").acquire(TIMEOUT);
  }

  @AfterEach
  void noLockWasDisturbed() throws InterruptedException {
    try (MutexClient guest = group.connect("central://" + member + "?lease=3s&secret=" + SECRET)) {
      guest.mutex("free").acquire(TIMEOUT).close();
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
    for (int i = 0; i < 2 * Acceptor.MAX_HANDSHAKES; i++) {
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
    byte[] ping = RawPeer.bodyOf(new GuestMessages.Ping(1, 1));
    try (RawPeer guest = admitted()) {
      assertThatThrownBy(
              () -> {
                // The answers to these would fill 100 MB.
                for (int batch = 0; batch < 2000; batch++) {
                  ByteArrayOutputStream pings = new ByteArrayOutputStream();
                  for (int i = 0; i < 1000; i++) {
                    pings.writeBytes(guest.frame(ping));
                  }
                  guest.send(pings.toByteArray());
                }
              })
          .isInstanceOf(SocketException.class);
    }
  }

  @Test
  void aMembersMessageInPlaceOfAProof() throws IOException {
    try (RawPeer stranger = new RawPeer(member)) {
      greet(stranger);
      stranger.send(new MemberMessages.Goodbye(1, 1));
      stranger.awaitHangUp();
    }
  }

  @Test
  void aProofThatWasMadeForAnotherConnection() throws IOException {
    try (RawPeer first = new RawPeer(member);
        RawPeer second = new RawPeer(member)) {
      Proof proof = new Proof(List.of(new Secret(SECRET).sign(greet(first), HELLO)));
      greet(second);
      for (RawPeer peer : List.of(second, first)) {
        peer.send(peer.frame(HELLO));
        peer.send(proof);
      }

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
        for (Message echoed : List.of(guest.receive(), guest.receive())) {
          guest.send(echoed);
          assertThat(new String(Wire.bytesOf(echoed), ISO_8859_1)).doesNotContain(SECRET);
        }

        assertThat(guest.receive()).isEqualTo(WRONG_SECRET);
      }
    }
  }

  @Test
  void aHelloThatWasAlteredAfterItWasSigned() throws IOException {
    try (RawPeer peer = new RawPeer(member)) {
      String signature = new Secret(SECRET).sign(greet(peer), HELLO);
      peer.send(peer.frame(withMoreFields(HELLO)));
      peer.send(new Proof(List.of(signature)));

      assertThat(peer.receive()).isEqualTo(WRONG_SECRET);
    }
  }

  @Test
  void aLaterReleaseIsServedWithMoreSecretsFieldsAndMessages() throws IOException {
    try (RawPeer guest = admitted(withMoreFields(HELLO), "another", SECRET)) {
      guest.send(new Wire.Unknown(99));
      guest.send(
          guest.frame(
              withMoreFields(RawPeer.bodyOf(new GuestMessages.Ping(GuestMessages.NO_SESSION, 1)))));
      long session = ((GuestMessages.Welcome) guest.receive()).pong().session();
      guest.send(new ReliableLink.Data(session, 1, 0, new Wire.Unknown(99)));
      Message acquire =
          new GuestMessages.Acquire(
              7, new LockRequest("later", "id", new Holder("h", 1, ""), false, 0), false);
      guest.send(
          guest.frame(
              withMoreFields(RawPeer.bodyOf(new ReliableLink.Data(session, 2, 0, acquire)))));

      GuestMessages.Update news;
      do {
        news = (GuestMessages.Update) ((ReliableLink.Data) guest.receive()).body();
      } while (news.kind() == GuestMessages.Kind.QUEUED
          || news.kind() == GuestMessages.Kind.STALLED);
      assertThat(news.kind()).isEqualTo(GuestMessages.Kind.GRANTED);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void aMemberOfAnotherVersionIsNamedAsSuch(int version) throws IOException {
    try (ServerSocket server = new ServerSocket()) {
      server.bind(Ports.loopback(0));
      String uri = "central://%s:%d".formatted(Ports.LOOPBACK, server.getLocalPort());
      try (MutexClient client = MutexClient.connect(uri);
          RawPeer guest = new RawPeer(server.accept())) {
        guest.send(new Greeting(version, "whatever follows"));
        guest.awaitHangUp();

        Group.assertRefused(client, "speaks version " + version + " of the wire format, not 2");
      }
    }
  }

  private static RawPeer admitted() throws IOException {
    return admitted(HELLO, SECRET);
  }

  private static RawPeer admitted(byte[] hello, String... secrets) throws IOException {
    RawPeer guest = new RawPeer(member);
    Secret.Direction out = greet(guest);
    guest.send(guest.frame(hello));
    guest.send(new Proof(Stream.of(secrets).map(s -> new Secret(s).sign(out, hello)).toList()));
    assertThat(guest.receive()).isInstanceOf(Hello.class);
    assertThat(guest.receive()).isInstanceOf(Proof.class);
    guest.authenticate(new Secret(SECRET), out);
    return guest;
  }

  private static Secret.Direction greet(RawPeer peer) throws IOException {
    peer.send(new Greeting(Wire.VERSION, CHALLENGE));
    String theirs = ((Greeting) peer.receive()).challenge();
    return new Secret.Direction(/* fromDialler= */ true, theirs, CHALLENGE);
  }

  private static byte[] withMoreFields(byte[] body) {
    return Arrays.copyOf(body, body.length + 5);
  }
}
