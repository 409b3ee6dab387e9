package io.dmutex.comparison.site;

import io.dmutex.comparison.plan.Network;
import io.dmutex.comparison.results.RoundTrip;
import io.dmutex.comparison.subject.Job;
import io.dmutex.testkit.proxy.Direction;
import io.dmutex.testkit.proxy.FaultProxy;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import org.HdrHistogram.Histogram;

/**
 * The delay that makes a proxy add a network's round trip, found by timing echoes through one. The
 * proxy's own forwarding takes time too, so the delay is less than half the round trip.
 *
 * @param oneWay what to give {@link Site#delay}
 * @param measured what the echoes then took
 */
public record DelayLine(Duration oneWay, RoundTrip measured) {
  private static final int CORRECTIONS = 3;
  private static final Duration SAMPLING = Duration.ofMillis(300);

  /** Takes about a second and a half. */
  public static DelayLine calibrate(Network network) throws IOException {
    try (ServerSocket echo = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Job.run("echo", () -> serve(echo));
      String host = echo.getInetAddress().getHostAddress();
      long direct = medianNanos(host, echo.getLocalPort());
      long wanted = network.addedRoundTrip().toNanos();
      long oneWay = wanted / 2;
      long through = direct;
      try (FaultProxy proxy = FaultProxy.to(host, echo.getLocalPort())) {
        for (int pass = 0; wanted > 0 && pass <= CORRECTIONS; pass++) {
          if (pass > 0) {
            long corrected = oneWay - (through - direct - wanted) / 2;
            oneWay = Math.max(wanted / 4, Math.min(corrected, wanted / 2));
          }
          for (Direction direction : Direction.values()) {
            proxy.delay(direction, Duration.ofNanos(oneWay));
          }
          through = medianNanos(proxy.host(), proxy.port());
        }
      }
      RoundTrip measured = new RoundTrip(network, through / 1e6, (through - direct) / 1e6);
      return new DelayLine(Duration.ofNanos(oneWay), measured);
    }
  }

  private static void serve(ServerSocket echo) throws IOException {
    while (!echo.isClosed()) {
      try (Socket caller = echo.accept()) {
        caller.setTcpNoDelay(true);
        caller.getInputStream().transferTo(caller.getOutputStream());
      }
    }
  }

  private static long medianNanos(String host, int port) throws IOException {
    Histogram times = new Histogram(4);
    try (Socket socket = new Socket(InetAddress.getAllByName(host)[0], port)) {
      socket.setTcpNoDelay(true);
      long end = System.nanoTime() + SAMPLING.toNanos();
      do {
        long sent = System.nanoTime();
        socket.getOutputStream().write(0);
        if (socket.getInputStream().read() < 0) {
          throw new IOException("The echo server hung up");
        }
        times.recordValue(System.nanoTime() - sent);
      } while (end - System.nanoTime() > 0);
    }
    return times.getValueAtPercentile(50);
  }
}
