package io.dmutex.contract.internal.cases;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Sees every grant of one name, and checks exclusion and fencing on each. */
final class GrantChecker {
  private @Nullable Hold last;

  /** Checks a new hold against the one before, and returns it. */
  synchronized Hold check(Hold hold) {
    // One that has lapsed already may be reported after its successor.
    if (hold.isValid()) {
      if (last != null) {
        // It began earlier and cannot revive, so if it is valid now, both were a moment ago.
        assertThat(last.isValid()).as("the previous hold is valid beside the new one").isFalse();
        assertThat(hold.fencingToken()).as("the new token").isGreaterThan(last.fencingToken());
      }
      last = hold;
    }
    return hold;
  }

  /** Checks a grant the moment it comes, and releases it. */
  CompletableFuture<?> checkAndRelease(CompletableFuture<Hold> grant) {
    return grant.thenApply(this::check).thenCompose(GrantChecker::release);
  }

  /** Releases a hold that faults may have taken already. */
  static CompletableFuture<Boolean> release(Hold hold) {
    return hold.releaseAsync().handle((released, loss) -> loss == null);
  }
}
