package io.dmutex;

import org.jspecify.annotations.Nullable;

/**
 * Work that {@link Mutex#call} runs under a lock.
 *
 * @param <T> its result
 * @param <X> the checked exception it may throw
 */
@FunctionalInterface
public interface HeldFunction<T extends @Nullable Object, X extends Exception> {
  /** Does the work. The caller releases the hold afterwards. */
  T apply(Hold hold) throws X;
}
