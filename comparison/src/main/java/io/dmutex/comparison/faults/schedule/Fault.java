package io.dmutex.comparison.faults.schedule;

import io.dmutex.testkit.proxy.Faults;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One thing that can go wrong.
 *
 * @param preparation if there is one, it runs a lease before the round's lock is granted
 */
public record Fault(
    String name, Aim aim, Effect effect, @Nullable Runnable preparation, Strike strike) {
  /** Makes one that needs no preparation. */
  public Fault(String name, Aim aim, Effect effect, Strike strike) {
    this(name, aim, effect, null, strike);
  }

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

  /** Returns a fault that comes alone, and that every hold must survive. */
  public static Fault harmless(String name, Strike strike) {
    return new Fault(name, Aim.ALL, Effect.HARMLESS, strike);
  }

  /** Returns this fault with a step that runs a lease before the round's lock is granted. */
  public Fault preparedBy(Runnable step) {
    return new Fault(name, aim, effect, step, strike);
  }

  /** Returns this fault as one after which the backend may have forgotten minimum holds. */
  public Fault forgetful() {
    Strike recorded =
        scene -> {
          scene.stage().mayForget();
          return strike.on(scene);
        };
    return new Fault(name, aim, effect, preparation, recorded);
  }

  /**
   * Returns this fault, and a variant that first cuts the holder off until it has a successor. That
   * holder hears of nothing and can repair nothing, so only the backend's waiting prevents an
   * overlap.
   */
  public List<Fault> alsoWithHolderCutOff() {
    Strike both =
        scene -> {
          Faults network = scene.pinned().worker().seat().network();
          network.cut();
          Repair repair = strike.on(scene);
          return () -> {
            repair.run();
            network.heal();
          };
        };
    return List.of(
        this,
        new Fault(name + ", with the holder cut off", Aim.ALL, Effect.FATAL, preparation, both));
  }

  @Override
  public String toString() {
    return name;
  }
}
