package io.dmutex.spring.internal.hold;

import io.dmutex.Hold;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The stack of annotated methods that are running on this thread, for {@code CurrentHold} and for
 * the transactions that they begin. It grants nothing: re-entry is the engine's.
 */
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

  /** Returns the holds, the innermost first. */
  public static Stream<MethodHold> all() {
    return frames().filter(Frame::annotated).map(frame -> (MethodHold) frame.hold());
  }

  /** Returns {@link #all} and the holds of {@link #pushGiven}, the innermost first. */
  public static Stream<Hold> withGiven() {
    return frames().map(Frame::hold);
  }

  /** Notes that a body begins. */
  public static void push(MethodHold hold) {
    TOP.set(new Frame(hold, /* annotated= */ true, TOP.get()));
  }

  /** Notes that a body begins whose caller brings the hold. Only {@code CurrentHold} sees it. */
  public static void pushGiven(Hold hold) {
    TOP.set(new Frame(hold, /* annotated= */ false, TOP.get()));
  }

  /** Notes that the innermost body has returned. */
  public static void pop() {
    TOP.set(Objects.requireNonNull(TOP.get()).outer());
  }

  private static Stream<Frame> frames() {
    return Stream.iterate(TOP.get(), Objects::nonNull, Frame::outer);
  }

  private record Frame(Hold hold, boolean annotated, @Nullable Frame outer) {}
}
