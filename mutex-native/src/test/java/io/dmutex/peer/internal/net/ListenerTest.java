package io.dmutex.peer.internal.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.MutexClient;
import io.dmutex.peer.Group;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.peer.internal.wire.Handshakes.Terms;
import io.dmutex.spi.MutexUri;
import io.dmutex.testkit.proxy.Ports;
import io.dmutex.testkit.tls.Certificates;
import io.netty.channel.embedded.EmbeddedChannel;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ListenerTest {
  @Test
  void aMemberThatWouldLetAnyoneInStaysOnLoopback() throws Exception {
    // The port is taken, so that not even a broken check would listen.
    try (ServerSocket taken = new ServerSocket()) {
      taken.bind(Ports.loopback(0));
      String self = Ports.LOOPBACK + ":" + taken.getLocalPort();

      assertThatThrownBy(
              () -> MutexClient.connect("central://" + self + "?listen=0.0.0.0&self=" + self))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContainingAll("Anyone who reaches 0.0.0.0", "secret", "insecure=true");
    }
  }

  @Test
  void aSecretMutualTlsOrTheUsersWordAllowsMore() throws Exception {
    InetAddress everywhere = InetAddress.getByAddress(new byte[4]);
    try (Certificates certificates = Certificates.create()) {
      for (String options : List.of("secret=s", "insecure=true", Group.tls(certificates))) {
        assertThatCode(() -> settings(options).checkMayListenOn(everywhere))
            .doesNotThrowAnyException();
      }
      PeerSettings encryptedOnly = settings(Group.tls(certificates) + "&mutual-tls=false");
      assertThatThrownBy(() -> encryptedOnly.checkMayListenOn(everywhere))
          .isInstanceOf(IllegalArgumentException.class);
    }
  }

  @Test
  void theOldestStrangersMakeRoomForNewOnes() {
    PeerSettings settings = settings("secret=s");
    Terms terms = new Terms(Scheme.CENTRAL, Duration.ofSeconds(10), settings.members(), 0);
    Handshake.Credentials credentials = new Handshake.Credentials(terms, settings.secret, 1);
    Listener listener = new Listener(settings, credentials, () -> 0, (channel, theirs) -> {});
    List<EmbeddedChannel> strangers =
        Stream.generate(EmbeddedChannel::new).limit(Listener.MOST_STRANGERS + 10).toList();

    strangers.forEach(listener::accept);

    assertThat(strangers.stream().filter(EmbeddedChannel::isOpen))
        .containsExactlyElementsOf(strangers.subList(10, strangers.size()));
  }

  private static PeerSettings settings(String options) {
    return new PeerSettings(MutexUri.parse("central://a:1?self=a:1&" + options));
  }
}
