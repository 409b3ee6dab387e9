package io.dmutex.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs a bean's method while holding a lock. {@link CurrentHold} gives the body its hold.
 *
 * <p>The lock is taken before the method's transaction begins and released after it ends. Inside a
 * caller's transactions, it is kept until the outermost one ends. A transaction whose hold is lost
 * rolls back. If the locks live in the transaction's own PostgreSQL database, it is also fenced:
 * nobody else is granted the lock between that check and the transaction's end.
 *
 * <p>The call waits for the lock on its caller's thread, and the body runs there; a {@code Mono} or
 * {@code Flux} waits without a thread when it is subscribed to. If the result is a {@code
 * CompletionStage} or a {@code Mono}, the lock is kept until the work behind it has ended, even if
 * the caller cancels. A cancelled {@code Flux} first finishes the element that it is working on.
 *
 * <p>A call throws {@link io.dmutex.MutexTimeoutException} or {@link
 * io.dmutex.MutexUnavailableException} instead of running, and {@link io.dmutex.MutexLostException}
 * after running if the lock was lost meanwhile.
 *
 * <p>A blocking method re-enters a lock that its thread has through another such method, {@code
 * Mutex.call}, {@code asLock()} or a {@code LockRegistry}, and they re-enter its lock. The token is
 * the same, and the outermost releases. A future or publisher never re-enters: on such a thread, a
 * method that returns a future throws {@link IllegalStateException}, and a publisher waits until
 * the thread has left the lock.
 *
 * <p>A method re-enters only in a form that admits at least as many holders as the one that its
 * thread or transaction has. So an exclusive method may call a {@link #shared} one, and the reverse
 * throws {@link IllegalStateException} at once.
 *
 * <p>Durations need a unit, as in {@code 500ms} or {@code 20s}. Every text may hold {@code
 * ${property}} placeholders. A mistake in the annotation fails the application's start, and so does
 * a bean's call to its own annotated method, unless the caller takes the same lock.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface WithMutex {
  /**
   * The lock's name, or several names to be taken all or none. Each is a template, as in {@code
   * "stock:#{#item}"}, whose SpEL expressions see the arguments by name and as {@code #p0}, {@code
   * #p1} and so on. A collection or array gives one name for each element. Values are used as text
   * and never evaluated; a null or empty one is an {@link IllegalArgumentException}.
   */
  String[] value();

  /**
   * Whether any number of calls may have the lock at once, as readers do. They never run beside a
   * method that takes the same name exclusively.
   */
  boolean shared() default false;

  /**
   * How many calls may have the lock at once, across all processes: from {@code "1"} to {@code
   * "10000"}, or a placeholder such as {@code "${partner.permits}"}. It takes one name, and not
   * {@link #shared}.
   */
  String permits() default "";

  /**
   * How long to wait for the lock. The default is the property {@code dmutex.max-wait}, or no wait
   * at all with {@link #skipIfBusy}.
   */
  String maxWait() default "";

  /**
   * Whether to skip the method, instead of throwing, if someone else has the lock. The call then
   * returns null, an empty {@code Optional}, {@code Mono} or {@code Flux}, or a stage of null. A
   * backend that does not answer is still an error.
   */
  boolean skipIfBusy() default false;

  /**
   * How long after the grant the backend keeps the lock, even if the method has returned or its
   * process has ended, so that other replicas skip the same scheduled run. Neither the caller nor a
   * shutdown waits for it.
   */
  String minHold() default "";

  /** How long after the grant the hold counts as lost and is freed. The default is no limit. */
  String maxHold() default "";
}
