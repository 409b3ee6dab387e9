package io.dmutex.comparison.faults.schedule;

/** One thing that can go wrong. */
public record Fault(String name, Aim aim, Effect effect, Strike strike) {
  /** Whom it strikes. Two faults with different aims can be in force together. */
  public enum Aim {
    /** The worker that holds the round's lock. */
    HOLDER,
    /** Another worker, which mostly waits for that lock. */
    WAITER,
    SERVER,
    /** Whatever it needs, so it comes alone. */
    ALL
  }

  /** What it may do to a hold. */
  public enum Effect {
    /** Nothing: every hold must survive it. */
    HARMLESS,
    /** Holds may be lost. */
    HARMFUL,
    /** The holder is gone, and its lock must pass on while the fault lasts. */
    FATAL
  }

  /** Puts a fault in force. */
  @FunctionalInterface
  public interface Strike {
    /** Returns the way to end it. */
    Repair on(Scene scene) throws InterruptedException;
  }

  /** Ends a fault. */
  @FunctionalInterface
  public interface Repair {
    /** For a fault that is over by itself. */
    Repair NONE = () -> {};

    /** Does it. */
    void run() throws InterruptedException;
  }

  /** Returns a fault of the servers. */
  public static Fault ofServer(String name, Strike strike) {
    return new Fault(name, Aim.SERVER, Effect.HARMFUL, strike);
  }

  /** Returns a fault that comes alone. */
  public static Fault alone(String name, Strike strike) {
    return new Fault(name, Aim.ALL, Effect.HARMFUL, strike);
  }

  @Override
  public String toString() {
    return name;
  }
}
