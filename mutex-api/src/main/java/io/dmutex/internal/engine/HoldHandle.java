package io.dmutex.internal.engine;

import io.dmutex.Hold;
import io.dmutex.MutexLostException;
import io.dmutex.spi.Grant;
import java.lang.ref.Reference;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * A hold as it is given to a caller who must close it. The engine refers to this only weakly, and
 * so can tell when nobody is left to do that.
 */
final class HoldHandle implements Hold, Grant.Source {
  final EngineHold hold;

  HoldHandle(EngineHold hold) {
    this.hold = hold;
  }

  @Override
  public String id() {
    return hold.id();
  }

  @Override
  public long fencingToken() {
    return hold.fencingToken();
  }

  @Override
  public long fencingToken(String name) {
    return hold.fencingToken(name);
  }

  @Override
  public List<Grant> grants() {
    return hold.grants();
  }

  @Override
  public boolean isValid() {
    return hold.isValid();
  }

  @Override
  public Duration remainingValidity() {
    return hold.remainingValidity();
  }

  @Override
  public void ensureValid() {
    hold.ensureValid();
  }

  @Override
  public void onLost(Consumer<? super MutexLostException> listener) {
    hold.onLost(listener);
  }

  @Override
  public String toString() {
    return hold.toString();
  }

  @Override
  public void close() {
    try {
      hold.close();
    } finally {
      Reference.reachabilityFence(this); // Or it could count as leaked on its way to the release.
    }
  }

  @Override
  public CompletableFuture<Void> releaseAsync() {
    try {
      return hold.releaseAsync();
    } finally {
      Reference.reachabilityFence(this);
    }
  }
}
