package io.dmutex.comparison.failures;

import static java.util.Objects.requireNonNull;

import io.dmutex.comparison.results.Failure;
import io.dmutex.comparison.site.Servers;
import io.dmutex.comparison.subject.Clients;
import io.dmutex.comparison.subject.Job;
import io.dmutex.comparison.subject.Subject;
import io.dmutex.comparison.worker.Worker;
import io.dmutex.testkit.server.TestServer;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What grants locks is killed, and then a client asks for one. A group's leader, or one of
 * Redlock's three servers, stays dead. A lone server is started again at once.
 */
final class DeadServer extends Trial {
  private @Nullable Worker leader;
  private @Nullable Clients clients;

  /** Takes over servers that nobody else uses. */
  DeadServer(Subject subject, Duration lease, Servers servers) {
    super(subject, Failure.Fault.DEAD_SERVER, lease, servers);
    afterwards(servers::close);
  }

  @Override
  void prepare() throws InterruptedException {
    List<String> uris = uris();
    clients = connect(subject::connect, uris.subList(1, 2));
    if (isGroup()) {
      // The lower address leads a majority of two, and stays leader when the third joins.
      leader = spawn(uris.subList(0, 1));
      succeed(clients.get(0)).await(Clients.PATIENCE);
      connect(subject::connect, uris.subList(2, 3)).awaitReady();
    }
    clients.awaitReady();
    if (leader != null && !leader.awaitReady()) {
      throw new IllegalStateException("the member that was to be killed does not lead");
    }
  }

  @Override
  Failure strike() throws InterruptedException {
    List<TestServer> processes = servers().processes(subject.family());
    long killedAt = System.nanoTime();
    if (leader != null) {
      leader.kill();
    } else {
      processes.get(0).kill();
    }
    Job<Long> grant = succeed(requireNonNull(clients).get(0));
    Double down = null;
    if (processes.size() == 1) {
      processes.get(0).restart();
      down = seconds(killedAt, System.nanoTime());
    }
    return new Failure(subject, fault, secondsUntil(grant, killedAt), null, down);
  }
}
