package io.dmutex.comparison.scale;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.MutexUnavailableException;
import io.dmutex.comparison.plan.Plan;
import io.dmutex.comparison.results.Scale;
import io.dmutex.comparison.subject.Clients;
import io.dmutex.comparison.subject.DmutexLocks;
import io.dmutex.comparison.subject.Names;
import io.dmutex.comparison.subject.Subject;
import io.dmutex.comparison.worker.Task;
import io.dmutex.comparison.worker.Worker;
import io.dmutex.testkit.server.RedisServer;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A process with many waiters on one name is killed, and Redis times the scripts that follow. */
final class DeadWaiters {
  /** A client keeps all but about so many of a name's waiters to itself. */
  private static final int WAITERS_PER_CLIENT = 1_000;

  private static final long POLL_MILLIS = 100;

  /** Has each client queue its share, and answers once the server has them all. */
  record Enqueue(String name, int size) implements Task<Boolean> {
    @Override
    public Boolean run(Clients clients) throws InterruptedException {
      MutexClient first = ((DmutexLocks) clients.get(0)).client();
      for (int i = 0; i < size; i++) {
        MutexClient client = ((DmutexLocks) clients.get(i / WAITERS_PER_CLIENT)).client();
        client.mutex(name).acquireAsync(Flood.PATIENCE);
      }
      long deadline = System.nanoTime() + Flood.PATIENCE.toNanos();
      while (waiters(first) < size) {
        if (deadline - System.nanoTime() < 0) {
          throw new IllegalStateException("not all waiters reached the server");
        }
        Thread.sleep(POLL_MILLIS);
      }
      return true;
    }

    private int waiters(MutexClient client) {
      try {
        return client.admin().inspect(name).map(MutexInfo::waiters).orElse(0);
      } catch (MutexUnavailableException stillTakingThemIn) {
        return 0;
      }
    }

    @Override
    public Class<Boolean> answerType() {
      return Boolean.class;
    }
  }

  private DeadWaiters() {}

  /**
   * The figure is the longest run of a script, in milliseconds, until a living waiter is served.
   */
  static Scale run(Plan plan, int size) throws InterruptedException {
    Duration lease = plan.effort().lease();
    String name = Names.unique();
    try (RedisServer redis = RedisServer.builder().local().arguments("--appendonly", "no").start();
        Worker doomed = new Worker(Subject.REDIS, plan.jvmOptions())) {
      String uri = "redis://%s?lease=%dms".formatted(redis.address(), lease.toMillis());
      try (MutexClient living = MutexClient.connect(uri)) {
        Hold gate = living.mutex(name).acquire(Flood.PATIENCE);
        doomed.connect(Collections.nCopies((size - 1) / WAITERS_PER_CLIENT + 1, uri));
        doomed.run(new Enqueue(name, size));
        doomed.kill();
        long killedAt = System.nanoTime();
        CompletableFuture<Hold> next = living.mutex(name).acquireAsync(Flood.PATIENCE);
        redis.command("CONFIG", "SET", "latency-monitor-threshold", "1");
        Thread.sleep(lease.plus(lease.dividedBy(4)).toMillis());
        long lost = gate.isValid() ? 0 : 1;
        gate.releaseAsync();
        next.join().close();
        double seconds = (double) (System.nanoTime() - killedAt) / 1e9;
        double millis = longestCommand(redis);
        return new Scale(
            Subject.REDIS,
            Scale.Strain.DEAD_WAITERS,
            size,
            seconds,
            0,
            0,
            0,
            lost,
            null,
            millis,
            null);
      }
    }
  }

  /** Each event has four values: its name, its time, its latest and its longest duration. */
  private static long longestCommand(RedisServer redis) {
    List<String> events = redis.command("LATENCY", "LATEST");
    int at = events.indexOf("command");
    return at < 0 ? 0 : Long.parseLong(events.get(at + 3));
  }
}
