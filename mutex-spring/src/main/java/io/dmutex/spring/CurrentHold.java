package io.dmutex.spring;

import io.dmutex.Hold;
import io.dmutex.internal.text.Names;
import io.dmutex.spring.internal.hold.ThreadHolds;

/**
 * Gives the body of a {@link WithMutex} or {@link WhileLeader} method its hold, for the fencing
 * token and for news of a loss. The result may be passed to other threads, and cannot be closed:
 * the method's end does that. A {@code Mono} or {@code Flux} also finds it in its context, under
 * the key {@code Hold.class}.
 *
 * <p>Asking also proves that the lock was taken.
 */
public final class CurrentHold {
  private CurrentHold() {}

  /**
   * Returns the hold of the innermost annotated method that is running on this thread.
   *
   * @throws IllegalStateException if there is none
   */
  public static Hold get() {
    return ThreadHolds.innermost().orElseThrow(() -> notHeld("a lock"));
  }

  /**
   * Returns the hold on this name, of whichever annotated method on this thread took it.
   *
   * @throws IllegalStateException if none did
   */
  public static Hold get(String name) {
    return ThreadHolds.covering(name).orElseThrow(() -> notHeld("lock " + Names.quote(name)));
  }

  private static IllegalStateException notHeld(String lock) {
    return new IllegalStateException(
        "No @WithMutex method on this thread holds %s. Only a call through the bean's proxy takes a lock"
            .formatted(lock));
  }
}
