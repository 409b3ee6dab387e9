package io.dmutex.spring;

import io.dmutex.HeldFunction;
import io.dmutex.Hold;
import io.dmutex.internal.text.Names;
import io.dmutex.spring.internal.hold.ThreadHolds;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Gives the body of a {@link WithMutex} or {@link WhileLeader} method its hold, for the fencing
 * token and for news of a loss. The result may be passed to other threads, and cannot be closed:
 * the method's end does that. A {@code Mono} or {@code Flux} also finds it in its context, under
 * the key {@code Hold.class}.
 *
 * <p>Asking also proves that the lock was taken. A unit test, which has no proxy to take it, brings
 * a hold of its own to {@link #runWith} or {@link #callWith}.
 */
public final class CurrentHold {
  private CurrentHold() {}

  /**
   * Returns the hold of the innermost annotated method that is running on this thread.
   *
   * @throws IllegalStateException if there is none
   */
  public static Hold get() {
    return ThreadHolds.withGiven().findFirst().orElseThrow(() -> notHeld("a lock"));
  }

  /**
   * Returns the hold on this name, of whichever annotated method on this thread took it.
   *
   * @throws IllegalStateException if none did
   */
  public static Hold get(String name) {
    return ThreadHolds.withGiven()
        .filter(hold -> covers(hold, name))
        .findFirst()
        .orElseThrow(() -> notHeld("lock " + Names.quote(name)));
  }

  /**
   * Runs code for which {@link #get()} returns this very hold, on this thread and until the code
   * ends. It takes no lock and releases none, and annotated methods inside it take theirs as usual.
   */
  public static void runWith(Hold hold, Runnable body) {
    callWith(
        hold,
        same -> {
          body.run();
          return same;
        });
  }

  /** Like {@link #runWith}, for code with a result or a checked exception. */
  public static <T extends @Nullable Object, X extends Exception> T callWith(
      Hold hold, HeldFunction<T, X> body) throws X {
    ThreadHolds.pushGiven(Objects.requireNonNull(hold, "hold"));
    try {
      return body.apply(hold);
    } finally {
      ThreadHolds.pop();
    }
  }

  /** A hold tells its names only by refusing the tokens of others. */
  private static boolean covers(Hold hold, String name) {
    try {
      hold.fencingToken(name);
      return true;
    } catch (IllegalArgumentException other) {
      return false;
    }
  }

  private static IllegalStateException notHeld(String lock) {
    return new IllegalStateException(
        "No @WithMutex method on this thread holds %s. Only a call through the bean's proxy takes a lock; a unit test can use CurrentHold.runWith"
            .formatted(lock));
  }
}
