package io.dmutex.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The name that the operating system has for this machine. Java's own way to it, {@code
 * InetAddress.getLocalHost}, also resolves the name, which can take many seconds and then fail.
 */
public final class MachineName {
  private MachineName() {}

  /** Returns the name, without white space, or "unknown". */
  public static String read() {
    return ofLinux()
        .or(() -> clean(System.getenv().getOrDefault("COMPUTERNAME", ""))) // Windows
        .or(MachineName::ofAnyUnix)
        .orElse("unknown");
  }

  private static Optional<String> ofLinux() {
    try {
      return clean(Files.readString(Path.of("/proc/sys/kernel/hostname")));
    } catch (IOException notLinux) {
      return Optional.empty();
    }
  }

  static Optional<String> ofAnyUnix() {
    try (InputStream output = new ProcessBuilder("uname", "-n").start().getInputStream()) {
      return clean(new String(output.readAllBytes(), UTF_8));
    } catch (IOException noSuchCommand) {
      return Optional.empty();
    }
  }

  private static Optional<String> clean(String name) {
    return Optional.of(name.strip().replaceAll("\\s", "_")).filter(text -> !text.isEmpty());
  }
}
