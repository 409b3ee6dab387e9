package io.dmutex.zookeeper.internal.connection;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.internal.config.Address;
import io.dmutex.testkit.proxy.Ports;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class DialerTest {
  @Test
  void silenceCastsDoubtOnThePortOnlyUntilAServerHasAnswered() {
    Dialer dialer =
        new Dialer(
            List.of(new Address(Ports.LOOPBACK, Ports.free())),
            new ServerProbe(Optional.empty()),
            Duration.ofSeconds(10),
            Runnable::run);
    assertThat(dialer.problem()).contains("client port");

    dialer.newHosts(new DigestLogin(Optional::empty)).onConnected();

    assertThat(dialer.problem()).contains("connection was lost").doesNotContain("client port");
  }
}
