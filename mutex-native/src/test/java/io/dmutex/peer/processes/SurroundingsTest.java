package io.dmutex.peer.processes;

import static io.dmutex.peer.Group.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.condition.OS.LINUX;

import io.dmutex.Hold;
import io.dmutex.contract.support.StalledNames;
import io.dmutex.internal.config.MachineName;
import io.dmutex.peer.Group;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.proxy.Ports;
import io.dmutex.testkit.tls.Certificates;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** What takes a JVM with other libraries, or other host names. */
class SurroundingsTest {
  @Test
  @Execution(ExecutionMode.CONCURRENT)
  void membersOnNetty41AndOnThisJvmsNettyFormAGroupOverTls() throws Exception {
    String classPath =
        Stream.concat(
                Stream.of("target/older-netty/*"),
                Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                    .filter(entry -> !new File(entry).getName().startsWith("netty-")))
            .collect(Collectors.joining(File.pathSeparator));
    try (Certificates certificates = Certificates.create();
        Group group = new Group(Scheme.RICART_AGRAWALA, 2, "lease=3s&" + Group.tls(certificates));
        PeerProcess older =
            new PeerProcess(List.of("-cp", classPath), group.memberUri(0), Map.of())) {
      assertThat(older.nettyVersions()).matches("\\[4\\.1\\.[^,]*]");
      group.start(1);
      long token = older.hold("lock");
      assertThat(group.member(1).mutex("lock").tryAcquire()).isEmpty();
      older.release("lock");

      try (Hold hold = group.member(1).mutex("lock").acquire(TIMEOUT)) {
        assertThat(hold.fencingToken()).isGreaterThan(token);
        assertThat(older.tryOnce("lock")).isEqualTo("busy");
      }
      older.leave();
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  @EnabledOnOs(value = LINUX, disabledReason = "Needs a second loopback address")
  void aMemberIsFoundAgainWhenItsNameMoves(@TempDir Path folder) throws Exception {
    Path hosts = Files.writeString(folder.resolve("hosts"), "127.0.0.1 member.test\n");
    String self = "member.test:" + Ports.free();
    String uri = "central://" + self + "?lease=2s";
    List<String> options = List.of("-Djdk.net.hosts.file=" + hosts, "-Dsun.net.inetaddr.ttl=0");
    try (Group clients = new Group(Scheme.CENTRAL, 0, "");
        PeerProcess guest = new PeerProcess(options, uri, Map.of())) {
      clients.connect(uri + "&listen=127.0.0.1&self=" + self);
      long first = guest.hold("lock");
      guest.release("lock");
      clients.close();

      clients.connect(uri + "&listen=127.0.0.2&self=" + self);
      Files.writeString(hosts, "127.0.0.2 member.test\n");

      assertThat(guest.hold("lock")).isGreaterThan(first);
    }
  }

  @Test
  @Execution(ExecutionMode.CONCURRENT)
  @EnabledOnOs(value = LINUX, disabledReason = "Needs a named pipe")
  void aHangingNameServerHoldsUpNothingOnceTheMembersAddressIsKnown(@TempDir Path folder)
      throws Exception {
    try (Group group = Group.started(Scheme.CENTRAL, 1, "lease=5s");
        FaultProxy proxy = FaultProxy.to(Ports.LOOPBACK, group.addresses().get(0).port());
        StalledNames guest =
            new StalledNames(
                folder,
                "central://%s:%d?lease=5s&timeout=30s"
                    .formatted(StalledNames.HOST, proxy.port()))) {
      guest.answer();
      assertThat(guest.lock()).isEqualTo(MachineName.read());

      guest.stall();
      proxy.reset();

      assertThat(guest.lock()).isEqualTo(MachineName.read());
    }
  }
}
