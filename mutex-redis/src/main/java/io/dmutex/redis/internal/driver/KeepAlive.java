package io.dmutex.redis.internal.driver;

import java.io.IOException;
import java.net.Socket;
import java.net.SocketOption;
import java.time.Duration;
import java.util.Map;

/**
 * TCP keep-alive, the same for both drivers. Balancers and firewalls forget an idle connection
 * after a minute or so, and the system's own first probe comes after two hours.
 */
public final class KeepAlive {
  /** The silence before the first probe, and between probes. */
  public static final Duration INTERVAL = Duration.ofSeconds(15);

  /** How many unanswered probes end a connection. */
  public static final int PROBES = 3;

  /** By name, since the module that defines these options may be absent. */
  private static final Map<String, Integer> OPTIONS =
      Map.of(
          "TCP_KEEPIDLE", (int) INTERVAL.toSeconds(),
          "TCP_KEEPINTERVAL", (int) INTERVAL.toSeconds(),
          "TCP_KEEPCOUNT", PROBES);

  private KeepAlive() {}

  /** Tells whether the JVM can set the times on this system. */
  public static boolean isAdjustable() {
    try (Socket socket = new Socket()) {
      return socket.supportedOptions().stream()
          .map(SocketOption::name)
          .toList()
          .containsAll(OPTIONS.keySet());
    } catch (IOException e) {
      return false;
    }
  }

  /** Turns it on, with those of the times that can be set. */
  public static void applyTo(Socket socket) throws IOException {
    socket.setKeepAlive(true);
    for (SocketOption<?> option : socket.supportedOptions()) {
      Integer value = OPTIONS.get(option.name());
      if (value != null) {
        set(socket, option, value);
      }
    }
  }

  private static <T> void set(Socket socket, SocketOption<T> option, int value) throws IOException {
    socket.setOption(option, option.type().cast(value));
  }
}
