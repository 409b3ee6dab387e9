package io.dmutex.internal.concurrent;

import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Passes the first value on to a listener, from whichever thread, and drops all later ones. */
public final class OnceOnly<T> implements Consumer<T> {
  private final Consumer<? super T> listener;
  private final AtomicBoolean told = new AtomicBoolean();

  /** Wraps a listener. */
  public OnceOnly(Consumer<? super T> listener) {
    this.listener = Objects.requireNonNull(listener, "listener");
  }

  @Override
  public void accept(T value) {
    if (told.compareAndSet(false, true)) {
      listener.accept(value);
    }
  }
}
