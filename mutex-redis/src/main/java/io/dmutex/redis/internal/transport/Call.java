package io.dmutex.redis.internal.transport;

import io.dmutex.internal.lease.Callback;
import io.dmutex.internal.lease.Pending;
import io.dmutex.internal.lease.StoreRequest.Priority;
import io.dmutex.redis.internal.driver.RedisFailure;
import io.dmutex.redis.internal.script.Op;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One operation on its way to a server. Unless cancelled, it ends in one answer or one failure. */
final class Call implements Pending {
  private static final int MAX_REDIRECTS = 8;

  private final Op op;
  final Priority priority;
  private final Callback<Answer> callback;

  /** Whether it goes in a script of its own, because its batch was denied as a whole. */
  boolean alone;

  /** Whether the server has forgotten the script. */
  boolean needsSource;

  /** Whether the server has refused it for naming no key. */
  boolean needsKey;

  /** Whether it goes to the server that is importing its slot. */
  boolean asking;

  int redirects;

  private @Nullable Set<Call> waitingIn;
  private boolean sent;

  Call(Op op, Priority priority, Callback<Answer> callback) {
    this.op = op;
    this.priority = priority;
    this.callback = callback;
  }

  Op op() {
    return op;
  }

  void answer(Answer answer) {
    callback.answered(answer);
  }

  void fail(RedisFailure failure) {
    callback.failed(failure, sent && failure.mayHaveRun());
  }

  @Override
  public boolean cancel() {
    return waitingIn != null && waitingIn.remove(this);
  }

  void waitIn(Set<Call> queue) {
    waitingIn = queue;
    queue.add(this);
  }

  /** Counts one more resending, and tells whether that is still reasonable. */
  boolean mayRedirect() {
    return ++redirects <= MAX_REDIRECTS;
  }

  void markSent() {
    sent = true;
  }
}
