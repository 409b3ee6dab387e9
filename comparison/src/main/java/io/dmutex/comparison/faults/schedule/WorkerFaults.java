package io.dmutex.comparison.faults.schedule;

import static io.dmutex.comparison.faults.schedule.Fault.Aim.HOLDER;
import static io.dmutex.comparison.faults.schedule.Fault.Aim.WAITER;
import static io.dmutex.comparison.faults.schedule.Fault.Effect.FATAL;
import static io.dmutex.comparison.faults.schedule.Fault.Effect.HARMFUL;
import static io.dmutex.comparison.faults.schedule.Fault.Effect.HARMLESS;

import io.dmutex.comparison.faults.schedule.Fault.Repair;
import io.dmutex.comparison.faults.schedule.Fault.Strike;
import io.dmutex.comparison.faults.stage.Seat;
import io.dmutex.comparison.faults.worker.Message.Verb;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.proxy.Faults;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The faults of workers and their links, which every backend meets. */
public final class WorkerFaults {
  /** SIGKILL, between the holder's read and its write. */
  public static final Fault KILL_HOLDER =
      new Fault("kill the holder", HOLDER, FATAL, WorkerFaults::kill);

  /** SIGSTOP at the same point, until a successor has begun. */
  public static final Fault FREEZE_HOLDER =
      new Fault("freeze the holder past its lease", HOLDER, FATAL, WorkerFaults::freeze);

  /** All the holder's packets vanish, until a successor has begun. */
  public static final Fault CUT_HOLDER =
      new Fault("cut the holder off", HOLDER, FATAL, network(Faults::cut));

  /** The holder's connections are closed, and new ones work. */
  public static final Fault RESET_HOLDER =
      new Fault("reset the holder's connections", HOLDER, HARMLESS, network(Faults::reset));

  private static final Fault BREAK_HOLD =
      Fault.alone("break the hold", WorkerFaults::breakHold).forgetful();

  private WorkerFaults() {}

  /** Returns them all. */
  public static List<Fault> all() {
    List<Fault> faults =
        List.of(
            KILL_HOLDER,
            FREEZE_HOLDER,
            CUT_HOLDER,
            RESET_HOLDER,
            new Fault("refuse the holder's connections", HOLDER, FATAL, network(Faults::refuse)),
            new Fault("stall the holder briefly", HOLDER, HARMLESS, WorkerFaults::stallBriefly),
            new Fault("overload the holder's client", HOLDER, HARMLESS, WorkerFaults::overload),
            new Fault("freeze the holder", HOLDER, HARMFUL, WorkerFaults::freeze),
            new Fault("stall the holder", HOLDER, HARMFUL, network(Faults::stall)),
            new Fault("strand the holder's connections", HOLDER, HARMFUL, network(Faults::strand)),
            new Fault(
                "delay what the holder receives", HOLDER, HARMFUL, delay(Seat::delayReceiving)),
            new Fault("cut some of the holder's links", HOLDER, HARMFUL, WorkerFaults::cutSome),
            new Fault("kill a waiter", WAITER, HARMFUL, WorkerFaults::kill),
            new Fault("freeze a waiter", WAITER, HARMFUL, WorkerFaults::freeze),
            new Fault("cut some of a waiter's links", WAITER, HARMFUL, WorkerFaults::cutSome),
            new Fault("delay what a waiter sends", WAITER, HARMFUL, delay(Seat::delaySending)),
            new Fault("drop a reply to a waiter", WAITER, HARMFUL, network(Faults::dropNextReply)),
            new Fault("close a waiter's client", WAITER, HARMFUL, WorkerFaults::closeClient));
    return Stream.concat(faults.stream(), BREAK_HOLD.alsoWithHolderCutOff().stream()).toList();
  }

  private static Repair kill(Scene scene) throws InterruptedException {
    scene.victim().kill();
    return scene.victim()::start;
  }

  private static Repair freeze(Scene scene) throws InterruptedException {
    long frozenAt = scene.victim().freeze();
    return () -> scene.victim().resume(frozenAt);
  }

  private static Strike network(Consumer<Faults> fault) {
    return scene -> {
      Faults network = scene.victim().seat().network();
      fault.accept(network);
      return network::heal;
    };
  }

  /** From a fifth of a lease, which only slows things down, to a partition in one direction. */
  private static Strike delay(BiConsumer<Seat, Duration> oneWay) {
    return scene -> {
      Seat seat = scene.victim().seat();
      oneWay.accept(
          seat, scene.stage().lease().dividedBy(5).multipliedBy(1 + scene.dice().nextInt(7)));
      return seat.network()::heal;
    };
  }

  private static Repair stallBriefly(Scene scene) throws InterruptedException {
    Faults network = scene.victim().seat().network();
    network.stall();
    Thread.sleep(scene.stage().lease().dividedBy(5).toMillis());
    network.heal();
    return Repair.NONE;
  }

  private static Repair overload(Scene scene) throws InterruptedException {
    scene.victim().order(Verb.FLOOD);
    return Repair.NONE;
  }

  private static Repair cutSome(Scene scene) {
    List<FaultProxy> links = new ArrayList<>(scene.victim().seat().links());
    Collections.shuffle(links, scene.dice());
    Faults some =
        Faults.all(links.subList(0, 1 + scene.dice().nextInt(Math.max(1, links.size() - 1))));
    some.cut();
    return some::heal;
  }

  /** A holder that hears of it releases at once. Any other runs out. */
  private static Repair breakHold(Scene scene) throws InterruptedException {
    scene.victim().order(Verb.BREAK, scene.pinned().lock(), scene.pinned().hold());
    scene.withhold(0);
    return Repair.NONE;
  }

  private static Repair closeClient(Scene scene) throws InterruptedException {
    scene.victim().order(Verb.CLOSE);
    return () -> scene.victim().order(Verb.OPEN);
  }
}
