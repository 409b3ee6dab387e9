package io.dmutex.spring.internal.transaction;

import io.dmutex.Hold;
import io.dmutex.spring.internal.hold.HoldScope;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A transaction that has begun, with the holds that must be valid until it has ended. */
class OpenTransaction {
  private final HoldScope own = new HoldScope();
  private final Set<HoldScope> scopes = new LinkedHashSet<>();
  private final boolean isReactive;
  private boolean ended;

  OpenTransaction(boolean isReactive) {
    this.isReactive = isReactive;
  }

  /**
   * Returns the scope for a call's holds, or null outside any transaction. The body can write to
   * each transaction that is active, so all of those keep the scope, which is the outermost one's.
   *
   * @param open the caller's transactions, the outermost first
   * @throws IllegalStateException if a suspended transaction keeps one of the names for a call that
   *     has returned, whose changes the new call would not see
   */
  static <T extends OpenTransaction> @Nullable HoldScope scopeFor(
      List<String> names, List<T> open, Predicate<T> isActive) {
    List<OpenTransaction> active = List.copyOf(open.stream().filter(isActive).toList());
    HoldScope scope = active.isEmpty() ? null : active.get(0).own;
    for (OpenTransaction transaction : open) {
      for (String name : names) {
        if (transaction.own != scope && transaction.own.keepsAfterReturn(name)) {
          throw HoldScope.wouldWaitForItself(name, "a suspended transaction keeps it");
        }
      }
    }
    if (scope != null) {
      active.forEach(transaction -> transaction.keep(scope));
    }
    return scope;
  }

  /** Keeps the scope's holds until the end, and checks them before the commit. */
  final synchronized void keep(HoldScope scope) {
    if (!ended && scopes.add(scope)) {
      scope.joinTransaction(isReactive);
    }
  }

  final synchronized List<HoldScope> scopes() {
    return List.copyOf(scopes);
  }

  final void ensureValid() {
    scopes().forEach(HoldScope::ensureValid);
  }

  /** Returns the holds that are now due for release. Ending again returns none. */
  final synchronized List<Hold> end() {
    List<Hold> due =
        scopes.stream().flatMap(scope -> scope.endTransaction(isReactive).stream()).toList();
    scopes.clear();
    ended = true;
    return due;
  }
}
