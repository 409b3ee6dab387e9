package io.dmutex.internal.engine;

import io.dmutex.internal.concurrent.Scheduler;
import java.util.concurrent.Executor;

/** One scheduler that stands in for all of the engine's threads. */
public interface SingleThread extends EngineThreads, Scheduler {
  @Override
  default Scheduler timer() {
    return this;
  }

  @Override
  default Scheduler deadlines() {
    return this;
  }

  @Override
  default int callbackBacklog() {
    return 0;
  }

  @Override
  default Executor callbacks() {
    return this;
  }

  @Override
  default Executor lossNotices() {
    return this;
  }

  @Override
  default Executor interrupts() {
    return this;
  }

  @Override
  default Executor leaders() {
    throw new UnsupportedOperationException("A leader's work needs a real thread");
  }

  @Override
  default Executor events() {
    return this;
  }
}
