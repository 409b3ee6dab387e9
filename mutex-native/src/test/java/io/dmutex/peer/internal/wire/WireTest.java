package io.dmutex.peer.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.dmutex.internal.config.Address;
import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.peer.internal.node.GuestMessages;
import io.dmutex.peer.internal.node.Query;
import io.dmutex.peer.internal.view.GroupConfig;
import io.dmutex.peer.internal.view.Presence;
import io.dmutex.peer.internal.view.ReliableLink;
import io.dmutex.peer.internal.view.Roster;
import io.dmutex.testkit.process.ChildJvm;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.CorruptedFrameException;
import io.netty.handler.codec.TooLongFrameException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WireTest {
  @Test
  void everyMessageArrivesAsItWasSent() {
    for (Message sample : Samples.ALL) {
      assertThat(read(bodyOf(sample))).isEqualTo(sample);
    }
  }

  /** Any change here but an addition at the end needs a new {@link Wire#VERSION}. */
  @Test
  void theBytesAreThoseOfVersionTwo() throws Exception {
    assertThat(Samples.ALL.stream().map(WireTest::line).toList())
        .containsExactlyElementsOf(Files.readAllLines(Path.of("src/test/resources/wire-2.txt")));
    assertThat(Scheme.values())
        .extracting(Enum::name)
        .containsExactly("CENTRAL", "RICART_AGRAWALA", "TOKEN_RING");
    assertThat(Presence.Phase.values())
        .extracting(Enum::name)
        .containsExactly("OUT", "OPENING", "RUNNING");
    assertThat(Query.Kind.values())
        .extracting(Enum::name)
        .containsExactly("INSPECT", "LIST", "BREAK", "HOLDERS", "WAITERS");
    assertThat(GuestMessages.Kind.values())
        .extracting(Enum::name)
        .containsExactly(
            "QUEUED", "GRANTED", "BUSY", "LOST", "STALLED", "REFUSED", "ENDED", "OFFERED");
  }

  @Test
  void aFrameThatIsCutShortIsRefused() {
    for (Message sample : Samples.ALL) {
      byte[] body = bodyOf(sample);
      for (int length = 0; length < body.length; length++) {
        byte[] shorter = Arrays.copyOf(body, length);
        assertThatThrownBy(() -> read(shorter)).isInstanceOf(CorruptedFrameException.class);
      }
    }
  }

  @Test
  void fieldsThatALaterReleaseAppendsAreSkipped() {
    for (Message sample : Samples.ALL) {
      byte[] body = bodyOf(sample);
      byte[] longer = Arrays.copyOf(body, body.length + 20);
      Arrays.fill(longer, body.length, longer.length, (byte) 0xff);

      assertThat(read(longer)).isEqualTo(sample);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "01 00 01 00 01 03613a31 00, a guest with a list",
    "ffffffffffffffffff01, an overlong number",
    "14 0000000000000001 0100 1f 8104, out of range",
    "14 0000000000000001 0100 1f 01ff, not UTF-8",
    "14 0000000000000001 0100 20 0161 03 01, out of range",
    "14 0000000000000001 0100 23 0161 914e, out of range",
    "0c 01 0000000000000001 00, an impossible view",
    "0a 0000000000000001 0000000000000001 01 0000000000000001 00 01 0000000000000008, not in the list"
  })
  void badFieldsAreRefused(String hex, String cause) {
    assertThatThrownBy(() -> read(HexFormat.of().parseHex(hex.replace(" ", ""))))
        .isInstanceOf(CorruptedFrameException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void anAddressWithAZoneAndNoColonCanBeSentOn() {
    byte[] hello = HexFormat.of().parseHex("010280250001075b3225315d3a3101" + "00".repeat(19));

    assertThat(read(bodyOf(read(hello)))).isEqualTo(read(hello));
  }

  @Test
  void anOversizedFrameIsRefusedByItsLengthAlone() {
    EmbeddedChannel channel = new EmbeddedChannel(Wire.newFramer());

    assertThatThrownBy(() -> channel.writeInbound(Unpooled.copyInt(Wire.MAX_FRAME)))
        .isInstanceOf(TooLongFrameException.class);
  }

  @Test
  void theLongestListFitsInAFrame() {
    List<Address> list = Collections.nCopies(Roster.MAX_SIZE, new Address("h".repeat(253), 65535));
    GroupConfig config = new GroupConfig(Scheme.CENTRAL, Duration.ofDays(1), 1L << 62, list, 63);

    assertThat(Wire.bytesOf(new Handshakes.Hello(config, Presence.NONE)))
        .hasSizeLessThan(Wire.MAX_FRAME);
  }

  @Test
  void jazzerFindsNothingInAShortRun(@TempDir Path folder) throws Exception {
    try (ChildJvm fuzzer =
        ChildJvm.start(DecoderFuzzer.class, folder.toString(), "-seed=1", "-runs=30000")) {
      assertThat(fuzzer.awaitExit()).as(fuzzer::output).isZero();
      await().until(() -> fuzzer.output().contains("Done 30000 runs"));
    }
  }

  private static String line(Message sample) {
    Message named = sample instanceof ReliableLink.Data data ? data.body() : sample;
    String name = named.getClass().getName().replaceAll(".*\\.", "").replace('$', '.');
    return name + " " + HexFormat.of().formatHex(Wire.bytesOf(sample));
  }

  private static byte[] bodyOf(Message message) {
    byte[] frame = Wire.bytesOf(message);
    return Arrays.copyOfRange(frame, Integer.BYTES, frame.length);
  }

  private static Message read(byte[] body) {
    return Wire.read(Unpooled.wrappedBuffer(body), Samples.MEMBERS);
  }
}
