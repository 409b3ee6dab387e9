package io.dmutex.zookeeper.internal;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.MutexUnavailableException;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Durations;
import io.dmutex.spi.Finding;
import io.dmutex.spi.Holder;
import io.dmutex.spi.Ticket;
import io.dmutex.zookeeper.internal.connection.Link;
import io.dmutex.zookeeper.internal.queue.Locks;
import io.dmutex.zookeeper.internal.session.Session;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;

/** Finds out whether the ensemble is fit for locks, by taking one that nobody else can want. */
record Checkup(
    Link link,
    Locks locks,
    Session session,
    ScheduledExecutorService timer,
    String root,
    Duration wantedLease) {

  CompletableFuture<List<Finding>> run() {
    Trial trial = new Trial(root);
    Ticket ticket = locks.request(trial);
    Future<?> deadline = timer.schedule(trial::giveUp, session.answerWithinNanos(), NANOSECONDS);
    CompletableFuture<Ticket.Ending> ended =
        trial
            .permissions
            .handle(
                (found, failure) -> {
                  deadline.cancel(false);
                  return ticket.end();
                })
            .thenCompose(ending -> ending);
    return trial.permissions.thenCompose(
        permissions ->
            ended
                .thenCompose(unused -> link.serverVersion())
                .thenApply(version -> List.of(version(version), permissions, lease())));
  }

  private static Finding version(Optional<String> version) {
    if (version.isEmpty()) {
      return Finding.ok("version", "cannot be read; locks need ZooKeeper 3.6 or later");
    }
    return version.get().matches("3\\.[0-5]\\..*")
        ? Finding.failure("version", "ZooKeeper " + version.get() + "; locks need 3.6 or later")
        : Finding.ok("version", "ZooKeeper " + version.get());
  }

  private Finding lease() {
    Duration granted = session.timing().lease();
    if (link.isShared() || granted.toMillis() == wantedLease.toMillis()) {
      return Finding.ok("lease", Durations.format(granted));
    }
    return Finding.warning(
        "lease",
        "the server granted %s instead of %s; see its minSessionTimeout and maxSessionTimeout"
            .formatted(Durations.format(granted), Durations.format(wantedLease)));
  }

  private static final class Trial implements Attempt {
    private final String id = UUID.randomUUID().toString();
    private final Holder holder = Holder.thisProcess("check");
    private final String root;
    private final CompletableFuture<Finding> permissions = new CompletableFuture<>();
    private volatile Throwable trouble = new MutexUnavailableException("the server did not answer");

    Trial(String root) {
      this.root = root;
    }

    void giveUp() {
      permissions.completeExceptionally(trouble);
    }

    @Override
    public String name() {
      return "check-" + id;
    }

    @Override
    public String id() {
      return id;
    }

    @Override
    public Holder holder() {
      return holder;
    }

    @Override
    public boolean waits() {
      return false;
    }

    @Override
    public void confirmed(long validUntil) {}

    @Override
    public void granted(long token, long validUntil) {
      permissions.complete(Finding.ok("permissions", "took and freed a lock in " + root));
    }

    @Override
    public void busy() {
      lost("someone else had it");
    }

    @Override
    public void lost(String reason) {
      permissions.completeExceptionally(
          new MutexUnavailableException("a trial lock failed: " + reason));
    }

    @Override
    public void unreachable(Throwable cause) {
      trouble = cause;
    }

    @Override
    public void refused(Throwable cause) {
      permissions.complete(Finding.failure("permissions", String.valueOf(cause.getMessage())));
    }
  }
}
