package io.dmutex.spring.internal.hold;

import io.dmutex.Hold;
import io.dmutex.MutexLostException;
import io.dmutex.internal.concurrent.OnceOnly;
import io.dmutex.internal.text.Names;
import io.dmutex.spi.Grant;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The hold that a method's body sees: exactly its names, even where a transaction took some of them
 * earlier and among others.
 */
public final class MethodHold implements Hold, Grant.Source {
  private final HoldScope scope;
  private final Map<String, Hold> byName;

  /** Takes the holds in lock order. */
  MethodHold(HoldScope scope, Map<String, Hold> byName) {
    this.scope = scope;
    this.byName = byName;
  }

  /** Returns the scope that will release the holds. */
  public HoldScope scope() {
    return scope;
  }

  /** Tells whether the name is one of the method's. */
  public boolean covers(String name) {
    return byName.containsKey(name);
  }

  @Override
  public String id() {
    return holds().findFirst().orElseThrow().id();
  }

  @Override
  public long fencingToken() {
    if (byName.size() > 1) {
      throw new IllegalStateException(this + " has a token for each name: call fencingToken(name)");
    }
    return fencingToken(byName.keySet().iterator().next());
  }

  @Override
  public long fencingToken(String name) {
    Hold hold = byName.get(name);
    if (hold == null) {
      throw new IllegalArgumentException(this + " does not cover " + Names.quote(name));
    }
    return hold.fencingToken(name);
  }

  @Override
  public List<Grant> grants() {
    return holds()
        .flatMap(hold -> Grant.of(hold).stream())
        .filter(grant -> covers(grant.name()))
        .toList();
  }

  @Override
  public boolean isValid() {
    return holds().allMatch(Hold::isValid);
  }

  @Override
  public Duration remainingValidity() {
    return holds().map(Hold::remainingValidity).min(Comparator.naturalOrder()).orElseThrow();
  }

  @Override
  public void ensureValid() {
    holds().forEach(Hold::ensureValid);
  }

  @Override
  public void onLost(Consumer<? super MutexLostException> listener) {
    Consumer<MutexLostException> once = new OnceOnly<>(listener);
    holds().forEach(hold -> hold.onLost(once));
  }

  @Override
  public CompletableFuture<Void> releaseAsync() {
    throw notTheBodys();
  }

  @Override
  public void close() {
    throw notTheBodys();
  }

  @Override
  public String toString() {
    return "The hold on " + Names.describe(List.copyOf(byName.keySet()));
  }

  private Stream<Hold> holds() {
    return byName.values().stream().distinct();
  }

  private UnsupportedOperationException notTheBodys() {
    return new UnsupportedOperationException(
        this + " is released by @WithMutex or @WhileLeader, when the work has ended");
  }
}
