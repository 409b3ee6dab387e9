package io.dmutex.spring.internal.call;

import io.micrometer.context.ContextSnapshot;
import io.micrometer.context.ContextSnapshotFactory;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/**
 * The values of one thread's thread-locals, for use on another. Only those that are registered with
 * Micrometer's context propagation can be known, and none without that library.
 */
final class ThreadLocals {
  private static final boolean AVAILABLE =
      ClassUtils.isPresent(
          "io.micrometer.context.ContextSnapshotFactory", ThreadLocals.class.getClassLoader());

  /** Sets the values, and returns what puts the thread's own back. */
  private final Supplier<Runnable> set;

  private ThreadLocals(Supplier<Runnable> set) {
    this.set = set;
  }

  static ThreadLocals capture() {
    return new ThreadLocals(AVAILABLE ? Micrometer.capture() : () -> () -> {});
  }

  @Nullable Object call(Step step) throws Throwable {
    Runnable reset = set.get();
    try {
      return step.run();
    } finally {
      reset.run();
    }
  }

  void run(Runnable step) {
    Runnable reset = set.get();
    try {
      step.run();
    } finally {
      reset.run();
    }
  }

  /** A part of an intercepted call. */
  interface Step {
    @Nullable Object run() throws Throwable;
  }

  /** Loaded only where the library is. */
  private static final class Micrometer {
    static final ContextSnapshotFactory SNAPSHOTS = ContextSnapshotFactory.builder().build();

    static Supplier<Runnable> capture() {
      ContextSnapshot snapshot = SNAPSHOTS.captureAll();
      return () -> snapshot.setThreadLocals()::close;
    }
  }
}
