package io.dmutex.spring.internal.call;

import io.dmutex.Hold;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The holds of the annotated methods that are running on this thread. */
public final class ThreadHolds {
  private static final ThreadLocal<@Nullable Frame> TOP = new ThreadLocal<>();

  private ThreadHolds() {}

  /** Returns the hold of the method that began last. */
  public static Optional<Hold> innermost() {
    return all().map(Hold.class::cast).findFirst();
  }

  /** Returns the hold that has the name. */
  public static Optional<Hold> covering(String name) {
    return all().filter(hold -> hold.covers(name)).map(Hold.class::cast).findFirst();
  }

  static Stream<HoldView> all() {
    return Stream.iterate(TOP.get(), Objects::nonNull, Frame::outer).map(Frame::hold);
  }

  static void push(HoldView hold) {
    TOP.set(new Frame(hold, TOP.get()));
  }

  static void pop() {
    TOP.set(Objects.requireNonNull(TOP.get()).outer());
  }

  private record Frame(HoldView hold, @Nullable Frame outer) {}
}
