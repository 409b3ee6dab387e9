package io.dmutex.comparison.scale;

import io.dmutex.MutexClient;
import io.dmutex.comparison.results.Scale;
import io.dmutex.comparison.subject.Clients;
import io.dmutex.comparison.subject.DmutexLocks;
import io.dmutex.comparison.worker.Task;

/** A scale run's task, which only a dmutex client is given. */
interface ScaleTask extends Task<Scale> {
  Scale run(MutexClient client) throws Exception;

  @Override
  default Scale run(Clients clients) throws Exception {
    return run(((DmutexLocks) clients.get(0)).client());
  }

  @Override
  default Class<Scale> answerType() {
    return Scale.class;
  }
}
