package io.dmutex.peer.internal.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.MutexClient;
import io.dmutex.internal.concurrent.Scheduler;
import io.dmutex.internal.config.ClientSettings;
import io.dmutex.internal.config.MutexUri;
import io.dmutex.peer.Group;
import io.dmutex.peer.internal.view.GroupConfig;
import io.dmutex.testkit.proxy.Ports;
import io.dmutex.testkit.tls.Certificates;
import io.netty.channel.embedded.EmbeddedChannel;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AcceptorTest {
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
    GroupConfig config = settings.config(ClientSettings.DEFAULT);
    // The clients say nothing, so no node is asked, and nobody runs this loop's timers.
    Scheduler idle = new LoopScheduler(new EmbeddedChannel().eventLoop());
    Handshake.Local local =
        new Handshake.Local(config, settings.secrets, /* node= */ null, idle, 1);
    Acceptor acceptor = new Acceptor(settings, local, () -> 0, agreement -> {});
    List<EmbeddedChannel> handshaking =
        Stream.generate(EmbeddedChannel::new).limit(Acceptor.MAX_HANDSHAKES + 10).toList();

    handshaking.forEach(acceptor::accept);

    assertThat(handshaking.stream().filter(EmbeddedChannel::isOpen))
        .containsExactlyElementsOf(handshaking.subList(10, handshaking.size()));
  }

  private static PeerSettings settings(String options) {
    return new PeerSettings(MutexUri.parse("central://a:1?self=a:1&" + options));
  }
}
