package io.dmutex.comparison.failures;

import static java.util.Objects.requireNonNull;

import io.dmutex.comparison.results.Failure;
import io.dmutex.comparison.site.Servers;
import io.dmutex.comparison.subject.Clients;
import io.dmutex.comparison.subject.Job;
import io.dmutex.comparison.subject.Subject;
import io.dmutex.comparison.worker.Task;
import io.dmutex.comparison.worker.Worker;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A holder's process is killed while another client waits. In a group it is not the leader. */
final class DeadHolder extends Trial {
  /** Takes a lock and never frees it. */
  record Take(String name) implements Task<Boolean> {
    @Override
    public Boolean run(Clients clients) throws InterruptedException {
      clients.get(0).named(name).acquire();
      return true;
    }

    @Override
    public Class<Boolean> answerType() {
      return Boolean.class;
    }
  }

  private @Nullable Worker holder;
  private @Nullable Clients others;

  DeadHolder(Subject subject, Duration lease, Servers servers) {
    super(subject, Failure.Fault.DEAD_HOLDER, lease, servers);
  }

  @Override
  void prepare() throws InterruptedException {
    List<String> uris = uris();
    others = connect(subject::connect, uris.subList(0, uris.size() - 1));
    holder = spawn(uris.subList(uris.size() - 1, uris.size()));
    others.awaitReady();
    holder.awaitReady();
  }

  @Override
  Failure strike() throws InterruptedException {
    requireNonNull(holder).run(new Take(name));
    Job<Long> grant = succeed(requireNonNull(others).get(0));
    letItQueue();
    long killedAt = System.nanoTime();
    holder.kill();
    return new Failure(subject, fault, secondsUntil(grant, killedAt), null, null);
  }
}
