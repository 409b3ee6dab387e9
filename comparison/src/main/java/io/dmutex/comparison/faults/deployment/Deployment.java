package io.dmutex.comparison.faults.deployment;

import io.dmutex.comparison.faults.schedule.Fault;
import io.dmutex.comparison.faults.stage.Seat;
import java.util.List;

/** A running backend, with a way to it for each worker. */
public interface Deployment extends AutoCloseable {
  /** Returns a seat for each worker. */
  List<Seat> seats();

  /** Returns the faults that are particular to it. */
  List<Fault> faults();

  /** Tells whether the workers keep the backend's state, so that two faults can take a majority. */
  default boolean isMadeOfWorkers() {
    return false;
  }

  /** Waits until the servers agree on their roles. */
  void settle();

  /** Returns the lock keys, queues or nodes that the servers store, read without the library. */
  List<String> stored();

  @Override
  void close();
}
