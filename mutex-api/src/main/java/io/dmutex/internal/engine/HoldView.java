package io.dmutex.internal.engine;

import io.dmutex.Hold;
import io.dmutex.MutexLostException;
import io.dmutex.internal.concurrent.OnceOnly;
import io.dmutex.internal.text.Names;
import io.dmutex.spi.Grant;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Some names of a thread's holds, shown as one hold. They can span several: a thread that has "a"
 * and then enters "a" and "b" acquires only "b". A plain view cannot be released.
 */
public sealed class HoldView implements Hold, Grant.Source permits ThreadHold {
  final LockSpec lock;

  /** Each has at least one of the names. */
  final List<Ownership> owners;

  HoldView(LockSpec lock, List<Ownership> owners) {
    this.lock = lock;
    this.owners = owners;
  }

  @Override
  public final String id() {
    return ownerOf(lock.names().get(0)).hold().id();
  }

  @Override
  public final long fencingToken() {
    return fencingToken(lock.onlyName());
  }

  @Override
  public final long fencingToken(String name) {
    return ownerOf(lock.names().get(lock.indexOf(name))).hold().fencingToken(name);
  }

  @Override
  public final List<Grant> grants() {
    return lock.names().stream().map(name -> ownerOf(name).hold().grantOf(name)).toList();
  }

  @Override
  public final boolean isValid() {
    return isOpen() && owners.stream().allMatch(owner -> owner.hold().isValid());
  }

  @Override
  public final Duration remainingValidity() {
    return owners.stream()
        .map(owner -> isOpen() ? owner.hold().remainingValidity() : Duration.ZERO)
        .min(Comparator.naturalOrder())
        .orElseThrow();
  }

  @Override
  public final void ensureValid() {
    owners.forEach(owner -> owner.hold().ensureValid());
    if (!isOpen()) {
      throw lock.released();
    }
  }

  @Override
  public void onLost(Consumer<? super MutexLostException> listener) {
    listen(listener);
  }

  @Override
  public CompletableFuture<Void> releaseAsync() {
    throw notTheViews();
  }

  @Override
  public void close() {
    throw notTheViews();
  }

  @Override
  public final String toString() {
    return "Hold " + id() + " on " + lock;
  }

  boolean isOpen() {
    return true;
  }

  final Ownership ownerOf(String name) {
    for (Ownership owner : owners) {
      if (owner.hold().names().contains(name)) {
        return owner;
      }
    }
    throw new IllegalStateException("No hold has " + Names.quote(name));
  }

  /** Has the listener told of the first loss among the holds, and returns what was registered. */
  final Consumer<MutexLostException> listen(Consumer<? super MutexLostException> listener) {
    Consumer<MutexLostException> once = new OnceOnly<>(listener);
    owners.forEach(owner -> owner.hold().onLost(once));
    return once;
  }

  private UnsupportedOperationException notTheViews() {
    return new UnsupportedOperationException(
        this + " is released by unlock(), or at the end of the call or the term that took it");
  }
}
