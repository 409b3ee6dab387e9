package io.dmutex.redis.internal.transport;

import io.dmutex.redis.internal.driver.RedisFailure;
import io.dmutex.redis.internal.script.Op;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One operation on its way to a server. Unless cancelled, it ends in one answer or one failure. */
public final class Call {
  /** Which lane a call takes, so that one kind of traffic cannot hold up another. */
  public enum Priority {
    /** Someone is waiting for the answer. */
    URGENT,
    /** A heartbeat. */
    ROUTINE,
    /** Answered only once enough replicas have everything that the server has written so far. */
    REPLICATED
  }

  /** Hears how a call ended, on the loop and never from within {@link Router#submit}. */
  public interface Caller {
    /** Reports the script's answer. */
    void answered(Call call, Reply reply);

    /** Reports that there is none. */
    void failed(Call call, RedisFailure failure);
  }

  private static final int MOST_DETOURS = 8;

  private final Op op;
  final Priority priority;
  final Caller caller;

  /** Whether it goes in a script of its own, because its batch was denied as a whole. */
  boolean alone;

  /** Whether the server has forgotten the script. */
  boolean needsSource;

  /** Whether it goes to the server that is importing its slot. */
  boolean asking;

  int detours;

  private @Nullable Set<Call> waitingIn;
  private boolean sent;

  /** Creates a call, to be submitted once. */
  public Call(Op op, Priority priority, Caller caller) {
    this.op = op;
    this.priority = priority;
    this.caller = caller;
  }

  /** Returns the operation. */
  public Op op() {
    return op;
  }

  /** Tells whether it has left the client. */
  public boolean wasSent() {
    return sent;
  }

  /** Takes the call back if it is still waiting to be sent, and tells whether it was. */
  public boolean cancel() {
    return waitingIn != null && waitingIn.remove(this);
  }

  void waitIn(Set<Call> queue) {
    waitingIn = queue;
    queue.add(this);
  }

  /** Counts one more resending, and tells whether that is still reasonable. */
  boolean mayDetour() {
    return ++detours <= MOST_DETOURS;
  }

  void markSent() {
    sent = true;
  }
}
