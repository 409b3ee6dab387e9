package io.dmutex.testkit.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.dmutex.testkit.internal.LoopbackPorts;
import java.io.IOException;
import java.net.ConnectException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The test plays both ends, so it sees exactly what arrives and what does not. */
@Timeout(60)
class FaultProxyTest {
  private record Ends(Socket client, Socket server) {}

  private final List<Socket> sockets = new ArrayList<>();
  private ServerSocket listener;
  private FaultProxy proxy;
  private Socket client;
  private Socket server;

  @BeforeEach
  void connectThroughProxy() throws IOException {
    listener = LoopbackPorts.listen(Ports.free());
    proxy = FaultProxy.to(Ports.LOOPBACK, listener.getLocalPort());
    Ends ends = connect();
    client = ends.client();
    server = ends.server();
    assertWorks(ends);
  }

  @AfterEach
  void closeAll() throws IOException {
    proxy.close();
    listener.close();
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  @Test
  void stallHoldsBytesAndClosesAndDeliversThemLater() throws IOException {
    proxy.stall();
    send(client, "ask");
    send(server, "tell");
    client.shutdownOutput();
    Ends later = connect();
    send(later.client(), "new");
    assertSilent(server, client, later.server());

    proxy.heal();

    assertThat(server.getInputStream().readAllBytes()).asString(UTF_8).isEqualTo("ask");
    expect(client, "tell");
    expect(later.server(), "new");
  }

  @Test
  void cutDropsSilentlyAndThenResetsOnlyConnectionsThatLostBytes() throws IOException {
    Ends idle = connect();
    proxy.cut();
    sendUntilTheProxyReads(client);
    Ends later = connect();
    sendUntilTheProxyReads(later.server());
    assertSilent(server, client, later.client());

    proxy.heal();

    assertReset(client, server, later.client());
    assertWorks(idle);
  }

  @Test
  void cutHidesAClose() throws IOException {
    proxy.cut();
    client.close();
    assertSilent(server);
  }

  @Test
  void strandedConnectionsStaySilentWhileNewOnesWork() throws IOException {
    proxy.strand();
    proxy.heal();
    send(client, "lost");
    send(server, "lost");
    assertWorks(connect());
    assertSilent(server, client);
  }

  @Test
  void resetEndsOpenConnectionsOnly() throws IOException {
    proxy.reset();
    assertReset(client, server);
    assertWorks(connect());
  }

  @Test
  void refuseClosesThePortUntilHealed() throws IOException {
    proxy.refuse();
    assertReset(client);
    assertThatThrownBy(this::connect).isInstanceOf(ConnectException.class);
    proxy.heal();
    assertWorks(connect());
  }

  @Test
  void dropsOneReplyAfterItsRequestArrived() throws Exception {
    CompletableFuture<Void> dropped = proxy.dropNextReply();
    send(client, "ask");
    expect(server, "ask");
    assertThat(dropped).isNotDone();
    send(server, "answer");

    dropped.get();

    assertReset(client);
    assertWorks(connect());
  }

  @Test
  void delaysOneDirectionUntilHealed() throws IOException {
    proxy.delay(Direction.TO_CLIENT, Duration.ofHours(1));
    send(server, "late");
    send(client, "prompt");
    expect(server, "prompt");
    assertSilent(client);
    proxy.heal();
    expect(client, "late");
  }

  @Test
  void neverDeliversBeforeTheDelayIsOver() throws IOException {
    Duration half = Duration.ofNanos(500_000);
    proxy.delay(Direction.TO_SERVER, half);
    proxy.delay(Direction.TO_CLIENT, half);
    for (int i = 0; i < 50; i++) {
      long start = System.nanoTime();
      assertWorks(new Ends(client, server));
      assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(1_000_000);
    }
  }

  @Test
  void keepsOrderPastItsBufferWhileFaultsComeAndGo() throws Exception {
    byte[] data = new byte[12 << 20];
    new Random(1).nextBytes(data);
    proxy.stall();
    Thread writer =
        new Thread(
            () -> {
              try (var out = client.getOutputStream()) {
                out.write(data);
              } catch (IOException e) {
                throw new AssertionError(e);
              }
            });
    writer.start();
    await().until(() -> proxy.traffic().bytesToServer() > 4 << 20);

    byte[] received = new byte[data.length];
    for (int part = 0; part < 12; part++) {
      proxy.heal();
      proxy.delay(Direction.TO_SERVER, Duration.ofMillis(part % 2));
      server.getInputStream().readNBytes(received, part << 20, 1 << 20);
    }

    assertThat(received).isEqualTo(data);
    writer.join();
  }

  @Test
  void countsPipelinedRequestsAsOneRoundTrip() throws IOException {
    Traffic before = proxy.traffic();
    send(client, "one");
    expect(server, "one");
    send(client, "two");
    expect(server, "two");
    send(server, "both");
    expect(client, "both");
    send(client, "three");
    expect(server, "three");

    assertThat(proxy.traffic().since(before)).isEqualTo(new Traffic(0, 3, 2, 11, 4));
  }

  @Test
  void forgetsConnectionsThatBothSidesClosed() throws IOException {
    assertThat(proxy.openConnections()).isOne();
    client.close();
    assertThat(server.getInputStream().read()).isNegative();
    server.close();
    await().until(() -> proxy.openConnections() == 0);
  }

  @Test
  void resetsClientsWhileTheTargetIsDown() throws IOException {
    listener.close();
    LoopbackPorts.awaitClosed(listener.getLocalPort());
    try (Socket unlucky = new Socket(proxy.host(), proxy.port())) {
      assertReset(unlucky);
    } catch (SocketException resetWhileConnecting) {
      assertThat(resetWhileConnecting).hasMessageContaining("reset");
    }
  }

  @Test
  void faultsCanBeAppliedToSeveralProxies() throws IOException {
    try (FaultProxy other = FaultProxy.to(Ports.LOOPBACK, listener.getLocalPort())) {
      Faults.all(List.of(proxy, other)).refuse();
      assertReset(client);
      assertThatThrownBy(() -> new Socket(other.host(), other.port()).close())
          .isInstanceOf(ConnectException.class);
    }
  }

  private Ends connect() throws IOException {
    Ends ends = new Ends(new Socket(proxy.host(), proxy.port()), listener.accept());
    sockets.addAll(List.of(ends.client(), ends.server()));
    return ends;
  }

  private static void assertWorks(Ends ends) throws IOException {
    send(ends.client(), "ping");
    expect(ends.server(), "ping");
    send(ends.server(), "pong");
    expect(ends.client(), "pong");
  }

  private static void send(Socket from, String text) throws IOException {
    from.getOutputStream().write(text.getBytes(UTF_8));
  }

  /** Sends more than the sockets can buffer, and so returns only once the proxy has read some. */
  private static void sendUntilTheProxyReads(Socket from) throws IOException {
    from.setSendBufferSize(128 << 10);
    from.getOutputStream().write(new byte[8 << 20]);
  }

  private static void expect(Socket at, String text) throws IOException {
    at.setSoTimeout(30_000);
    assertThat(at.getInputStream().readNBytes(text.length())).asString(UTF_8).isEqualTo(text);
  }

  private static void assertSilent(Socket... ends) throws IOException {
    for (Socket end : ends) {
      end.setSoTimeout(60);
      assertThatThrownBy(end.getInputStream()::read).isInstanceOf(SocketTimeoutException.class);
      end.setSoTimeout(30_000);
    }
  }

  private static void assertReset(Socket... ends) throws IOException {
    for (Socket end : ends) {
      end.setSoTimeout(30_000);
      assertThatThrownBy(end.getInputStream()::read).isInstanceOf(SocketException.class);
    }
  }
}
