package io.dmutex.peer.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.MutexInfo;
import io.dmutex.MutexWaiter;
import io.dmutex.internal.concurrent.Scheduler;
import io.dmutex.internal.config.Address;
import io.dmutex.internal.config.Timing;
import io.dmutex.peer.internal.net.Transport;
import io.dmutex.peer.internal.node.LockStatus;
import io.dmutex.peer.internal.node.Node;
import io.dmutex.peer.internal.node.Query;
import io.dmutex.peer.internal.wire.Wire;
import io.dmutex.spi.BackendAdmin;
import io.dmutex.spi.Finding;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Function;

/** Answers the operator's queries, as tasks of the node's event loop. */
final class PeerAdmin implements BackendAdmin {
  private static final Duration CHECK_INTERVAL = Duration.ofMillis(20);

  private final Transport transport;
  private final Node node;
  private final Scheduler scheduler;
  private final Timing timing;

  PeerAdmin(Transport transport, Scheduler scheduler, Timing timing) {
    this.transport = transport;
    this.node = transport.node();
    this.scheduler = scheduler;
    this.timing = timing;
  }

  @Override
  public CompletableFuture<Optional<MutexInfo>> inspect(String name) {
    return query(
        Query.inspect(name), found -> LockStatus.describeNames(found).stream().findFirst());
  }

  @Override
  public CompletableFuture<List<MutexInfo>> holders(String name) {
    return query(Query.holders(name), LockStatus::describeHolders);
  }

  @Override
  public CompletableFuture<List<MutexInfo>> list(String prefix, int limit, Runnable onProgress) {
    return query(Query.list(prefix, limit), LockStatus::describeNames);
  }

  @Override
  public CompletableFuture<List<MutexWaiter>> waiters(String name, int limit) {
    return query(Query.waiters(name, limit), LockStatus::describeWaiters);
  }

  @Override
  public CompletableFuture<Boolean> breakHold(String name, String holdId) {
    // No hold has an id that is too long to send, and none has an empty one.
    String id = holdId.getBytes(UTF_8).length > Wire.MAX_HOLD_ID ? "" : holdId;
    return query(Query.breakHold(name, id), broken -> !broken.isEmpty());
  }

  @Override
  public CompletableFuture<List<Finding>> check() {
    CompletableFuture<List<Finding>> findings = new CompletableFuture<>();
    scheduler.execute(() -> check(findings));
    explainIfLate(findings);
    return findings;
  }

  private <T> CompletableFuture<T> query(Query query, Function<List<LockStatus>, T> reading) {
    CompletableFuture<List<LockStatus>> answer = new CompletableFuture<>();
    CompletableFuture<T> result = answer.thenApply(reading);
    result.whenComplete((value, failure) -> answer.cancel(false));
    scheduler.execute(() -> node.query(query, answer));
    explainIfLate(result);
    return result;
  }

  private void check(CompletableFuture<List<Finding>> findings) {
    List<Integer> view = node.grantingView();
    List<Address> list = transport.groupList();
    // A guest's host may just have restarted with a shorter list.
    if (!view.isEmpty() && Collections.max(view) < list.size()) {
      findings.complete(GroupFindings.of(timing, list, view));
    } else if (node.whyNotGranting().isLasting()) {
      findings.completeExceptionally(node.whyNotGranting());
    } else if (!findings.isDone()) {
      scheduler.after(CHECK_INTERVAL.toNanos(), () -> check(findings));
    }
  }

  /** Gives the reason, if there is one, just before the engine would give up without it. */
  private void explainIfLate(CompletableFuture<?> call) {
    Runnable explain =
        () -> {
          if (node.grantingView().isEmpty()) {
            call.completeExceptionally(node.whyNotGranting());
          }
        };
    Future<?> timer = scheduler.after(timing.explainAfter().toNanos(), explain);
    call.whenComplete((value, failure) -> timer.cancel(false));
  }
}
