package io.dmutex.comparison.faults.history;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One line of a history. Times and durations are in the {@link Clock}'s microseconds. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "event")
public sealed interface Event {
  /** Returns when it happened, or for a stretch of time when that ended. */
  long at();

  /** The first line. The wall clock relates the history to the workers' logs. */
  record Started(long at, int format, String target, long seed, long lease, String wallClock)
      implements Event {}

  /** The last line. A history without it is of a run that was cut short. */
  record Finished(long at) implements Event {}

  /**
   * One call for a lock, by one thread of one worker.
   *
   * @param form absent before format 3, when every hold was exclusive
   */
  record Ask(
      String worker,
      int thread,
      String lock,
      long at,
      long maxWait,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Form form) {
    /** Returns what it asks for, in a history of any format. */
    public Form wanted() {
      return form == null ? Form.EXCLUSIVE : form;
    }

    /** Names the thread among those of all workers. */
    public String contender() {
      return contender(worker, thread);
    }

    /** Names a thread among those of all workers. */
    public static String contender(String worker, int thread) {
      return worker + "/" + thread;
    }
  }

  /** A call returned a hold. */
  record Granted(long at, Ask ask, String hold, long token) implements Event {}

  /** A call returned without a hold. */
  record Denied(long at, Ask ask, String reason) implements Event {}

  /** A hold called itself valid at this time or later, and promised to stay so until another. */
  record Valid(long at, String hold, long until) implements Event {}

  /** A hold's loss listener ran. */
  record Told(long at, String hold, String reason) implements Event {}

  /** A hold is about to be closed. */
  record Released(long at, String hold, boolean valid) implements Event {}

  /** The store answered an exclusive holder's read, or refused its token. */
  record Read(long at, String lock, long token, long value, boolean accepted) implements Event {}

  /** The store answered a read under a shared hold or a permit, or refused its token. */
  record SharedRead(long at, String lock, String hold, long token, long value, boolean accepted)
      implements Event {}

  /** The store took a write, or refused its token. */
  record Wrote(long at, String lock, long token, long value, boolean accepted) implements Event {}

  /**
   * A fault is about to strike.
   *
   * @param victim the worker that it aims at, if any
   * @param harmless whether every hold must survive it
   */
  record Struck(long at, String fault, @Nullable String victim, boolean harmless)
      implements Event {}

  /** A holder is gone, and stays away until someone else has its lock. */
  record Orphaned(long at, String hold) implements Event {}

  /** A worker is about to be killed. */
  record Killed(long at, String worker) implements Event {}

  /** The schedule had a worker stopped. */
  record Frozen(long at, long from, String worker) implements Event {}

  /** A process did not run for a while: the machine was busy, or a server was restarting. */
  record Paused(long at, long from, String process) implements Event {}

  /**
   * A fault has a documented price: the lock may be granted to nobody for a while.
   *
   * @param duration how long, from now
   */
  record Withheld(long at, String lock, long duration) implements Event {}

  /** From now until the workers have {@link Settled}, the backend may forget minimum holds. */
  record MayForget(long at) implements Event {}

  /** Only in format 1: a hold was broken, or a Redis primary lost a key. No rule reads it. */
  record KeyLost(long at, long from, String lock, @Nullable String hold, String cause)
      implements Event {}

  /** Only in format 1: a Redis primary was replaced while it ran. No rule reads it. */
  record Deposed(long at) implements Event {}

  /** The faults are over and the servers ready, so each of these contenders must get a lock. */
  record Healed(long at, List<String> contenders) implements Event {}

  /** Every contender has had a lock since the start, or since the last faults. */
  record Settled(long at) implements Event {}

  /** What was still in the backend after the workers had wanted nothing for a while. */
  record Audited(long at, List<String> leftovers) implements Event {}

  /** A call threw what it must not, a worker died by itself, or the run could not go on. */
  record Failed(long at, String process, String reason) implements Event {}
}
