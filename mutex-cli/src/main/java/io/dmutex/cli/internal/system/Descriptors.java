package io.dmutex.cli.internal.system;

import io.dmutex.cli.internal.text.Output;
import java.io.File;
import java.io.FileDescriptor;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Keeps the descriptors that the caller gave us apart from the JVM's. The JVM writes thread dumps,
 * warnings and crash reports to 1 and 2, so a {@code run} moves the caller's output and error to
 * other numbers. {@code scripts/dmutex} does so before the JVM starts, and names them in the
 * properties {@code dmutex.out} and {@code dmutex.err}.
 */
public final class Descriptors {
  private static final File OPEN =
      new File(new File("/proc/self/fd").exists() ? "/proc/self/fd" : "/dev/fd");

  /** The identity of the file behind each number. */
  private static final Map<Integer, Object> INHERITED = new HashMap<>();

  private static int out = 1;
  private static int err = 2;

  private Descriptors() {}

  /** Must come first in {@code main}, when the JVM has opened only its classes. */
  public static void noteInherited() {
    INHERITED.putAll(open());
    identity(Path.of(System.getProperty("java.home"), "lib", "modules"))
        .ifPresent(INHERITED.values()::remove);
    identity(Path.of(System.getProperty("java.class.path"))).ifPresent(INHERITED.values()::remove);

    out = Integer.getInteger("dmutex.out", 1);
    err = Integer.getInteger("dmutex.err", 2);
    if (out != 1) {
      INHERITED.remove(out);
      INHERITED.remove(err);
      Output.moveTo(wrap(out), wrap(err));
      System.out.write(0); // Tells the script that the JVM has started.
      System.out.flush();
    }
  }

  /** Points 1 and 2 at {@code /dev/null}. Our own messages still reach the caller. */
  static void silenceJvm() {
    int nowhere = Libc.open("/dev/null", Libc.O_WRONLY);
    out = moveAside(1, out, nowhere);
    err = moveAside(2, err, nowhere);
    Libc.close(nowhere);
    Output.moveTo(wrap(out), wrap(err));
  }

  private static int moveAside(int standard, int current, int nowhere) {
    // If the caller closed it, the JVM has since used the number for a file that it reads.
    if (!INHERITED.containsKey(standard)) {
      return current;
    }
    int copy = current == standard ? Libc.dup(standard) : current;
    Libc.dup2(nowhere, standard);
    return copy;
  }

  /** Returns the caller's descriptors: for each number that it used, the number that it has now. */
  static Map<Integer, Integer> ofCaller() {
    Map<Integer, Integer> descriptors = new HashMap<>();
    INHERITED.forEach(
        (number, file) -> {
          if (number == 1 || number == 2) {
            descriptors.put(number, number == 1 ? out : err);
          } else if (identity(number).equals(Optional.of(file))) {
            descriptors.put(number, number); // Otherwise the JVM had it open just for a moment.
          }
        });
    return descriptors;
  }

  /** Returns every open descriptor, with the identity of its file. */
  static Map<Integer, Object> open() {
    Map<Integer, Object> open = new HashMap<>();
    for (String name : Objects.requireNonNullElse(OPEN.list(), new String[0])) {
      int number = Integer.parseInt(name);
      identity(number).ifPresent(file -> open.put(number, file));
    }
    return open;
  }

  private static Optional<Object> identity(int descriptor) {
    return identity(OPEN.toPath().resolve(Integer.toString(descriptor)));
  }

  private static Optional<Object> identity(Path file) {
    try {
      return Optional.ofNullable(Files.readAttributes(file, BasicFileAttributes.class).fileKey());
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  /** The jar's manifest opens {@code java.io} for this. */
  private static FileDescriptor wrap(int descriptor) {
    try {
      Constructor<FileDescriptor> of = FileDescriptor.class.getDeclaredConstructor(int.class);
      of.setAccessible(true);
      return of.newInstance(descriptor);
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("Cannot write to descriptor " + descriptor, e);
    }
  }
}
