package io.dmutex.redis.internal.transport;

import io.dmutex.internal.lease.Callback;
import io.dmutex.internal.lease.StoreFailure;
import io.dmutex.internal.lease.StoreRequest.Priority;
import io.dmutex.redis.internal.script.Op;
import java.util.HashMap;
import java.util.Map;

/**
 * Shows a store's primaries the markers that this client knows, by a ping. An emptied server may
 * take itself for new, and then grants after a second. The report must reach it before that, and
 * the heartbeat is too slow.
 */
final class MarkerReporter {
  private final Router router;
  private final Runnable onAnswer;
  private final Runnable onFailure;

  /** For each primary with a ping under way, by its slot: whether another must follow. */
  private final Map<Integer, Boolean> pings = new HashMap<>();

  /** {@code onFailure} hears of a ping that is worth repeating. */
  MarkerReporter(Router router, Runnable onAnswer, Runnable onFailure) {
    this.onAnswer = onAnswer;
    this.router = router;
    this.onFailure = onFailure;
  }

  /** Reports to every primary. */
  void report() {
    router.shards().forEach(this::ping);
  }

  /** Reports to the primaries that have no ping under way. */
  void reportToIdle() {
    router.shards().stream().filter(slot -> !pings.containsKey(slot)).forEach(this::ping);
  }

  private void ping(int slot) {
    // One that is under way may have run before the server forgot.
    if (!pings.merge(slot, false, (earlier, unused) -> true)) {
      router.send(Op.ping(slot), Priority.URGENT, new Ping(slot));
    }
  }

  private final class Ping implements Callback<Answer> {
    private final int slot;

    Ping(int slot) {
      this.slot = slot;
    }

    @Override
    public void answered(Answer answer) {
      end();
      onAnswer.run();
    }

    @Override
    public void failed(StoreFailure failure, boolean mayHaveRun) {
      end();
      if (failure.kind() != StoreFailure.Kind.DENIED) {
        onFailure.run();
      }
    }

    private void end() {
      if (Boolean.TRUE.equals(pings.remove(slot))) {
        ping(slot);
      }
    }
  }
}
