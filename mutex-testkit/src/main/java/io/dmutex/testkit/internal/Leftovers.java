package io.dmutex.testkit.internal;

import java.util.ArrayList;
import java.util.List;
import org.slf4j.LoggerFactory;

/** Closes the processes, containers and folders that are still open when the JVM ends. */
public final class Leftovers {
  private static final List<AutoCloseable> OPEN = new ArrayList<>();
  private static boolean exiting;

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(Leftovers::closeAll, "testkit-leftovers"));
  }

  private Leftovers() {}

  /**
   * Call this before the resource starts anything, so that Ctrl-C cannot fall between the two.
   *
   * @throws IllegalStateException if the JVM is already ending
   */
  public static synchronized void add(AutoCloseable resource) {
    if (exiting) {
      throw new IllegalStateException("The JVM is shutting down");
    }
    OPEN.add(resource);
  }

  /** Forgets a resource that has been closed. */
  public static synchronized void remove(AutoCloseable resource) {
    OPEN.remove(resource);
  }

  private static void closeAll() {
    List<AutoCloseable> open;
    synchronized (Leftovers.class) {
      exiting = true;
      open = List.copyOf(OPEN);
    }
    for (int i = open.size() - 1; i >= 0; i--) {
      try {
        open.get(i).close();
      } catch (Exception e) {
        LoggerFactory.getLogger(Leftovers.class).warn("Could not close {}", open.get(i), e);
      }
    }
  }
}
