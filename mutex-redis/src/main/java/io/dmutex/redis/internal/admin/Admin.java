package io.dmutex.redis.internal.admin;

import io.dmutex.MutexInfo;
import io.dmutex.MutexWaiter;
import io.dmutex.internal.lease.Status;
import io.dmutex.redis.internal.script.Op;
import io.dmutex.redis.internal.transport.ClientContext;
import io.dmutex.redis.internal.transport.Router;
import io.dmutex.spi.BackendAdmin;
import io.dmutex.spi.Finding;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The admin calls, for one store or for Redlock's several. Call them on any thread. */
public final class Admin implements BackendAdmin {
  private final ClientContext context;
  private final Quorum quorum;

  /** Creates the admin side of a client. */
  public Admin(ClientContext context, List<Router> routers) {
    this.context = context;
    this.quorum = new Quorum(routers);
  }

  @Override
  public CompletableFuture<List<MutexInfo>> holders(String name) {
    return Requests.run(context, requests -> holders(requests, name));
  }

  @Override
  public CompletableFuture<Optional<MutexInfo>> inspect(String name) {
    return Requests.run(context, requests -> inspect(requests, name));
  }

  @Override
  public CompletableFuture<List<MutexWaiter>> waiters(String name, int limit) {
    return Requests.run(context, requests -> WaiterList.read(requests, quorum, name, limit));
  }

  /** Works in steps that never block the server for long. */
  @Override
  public CompletableFuture<List<MutexInfo>> list(String prefix, int limit, Runnable onProgress) {
    return Requests.run(
        context,
        requests -> {
          Listing listing =
              new Listing(requests, prefix, limit, onProgress, name -> inspect(requests, name));
          return quorum.gather(listing::scan, done -> true).thenApply(done -> listing.found());
        });
  }

  @Override
  public CompletableFuture<Boolean> breakHold(String name, String holdId) {
    return Requests.run(
        context,
        requests ->
            mayHave(requests, name, holdId)
                .thenCompose(
                    held ->
                        held
                            ? revoke(requests, name, holdId)
                            : CompletableFuture.completedFuture(false)));
  }

  @Override
  public CompletableFuture<List<Finding>> check() {
    return Requests.run(context, requests -> new ServerCheck(requests, quorum).run());
  }

  private CompletableFuture<Optional<MutexInfo>> inspect(Requests requests, String name) {
    // Redlock's holders can only be counted one by one.
    CompletableFuture<List<MutexInfo>> holders =
        quorum.isSingle()
            ? HolderPages.readFirst(requests, quorum.routers().get(0), name)
            : holders(requests, name);
    return holders.thenApply(all -> all.stream().min(Comparator.comparingLong(MutexInfo::token)));
  }

  private CompletableFuture<List<MutexInfo>> holders(Requests requests, String name) {
    CompletableFuture<List<MutexInfo>> agreed = new CompletableFuture<>();
    quorum
        .gather(
            router -> HolderPages.readAll(requests, router, name),
            answers -> {
              Sightings seen = new Sightings(quorum, answers);
              if (seen.haveConfirmedAHolder() && !seen.areConclusive()) {
                // Readers come and go, so a silent server might never let them agree on all.
                long grace = context.intervals().replyTimeout() / 4;
                context.scheduler().after(grace, () -> agreed.complete(seen.holders()));
              }
              return seen.areConclusive();
            })
        .whenComplete(
            (answers, failure) -> {
              if (failure == null) {
                agreed.complete(new Sightings(quorum, answers).holders());
              } else {
                agreed.completeExceptionally(failure);
              }
            });
    return agreed;
  }

  /** A slow Redlock server can still have a hold that has been released. */
  private CompletableFuture<Boolean> mayHave(Requests requests, String name, String holdId) {
    return quorum.isSingle()
        ? CompletableFuture.completedFuture(true)
        : holders(requests, name)
            .thenApply(all -> all.stream().anyMatch(info -> info.holdId().equals(holdId)));
  }

  private CompletableFuture<Boolean> revoke(Requests requests, String name, String holdId) {
    Op revoke = Op.revoke(context.layout().keysOf(name), holdId);
    // A majority ends the call, but a slower server must not be left with the hold's minimum.
    return quorum
        .gather(
            router ->
                quorum.isSingle() ? requests.ask(router, revoke) : requests.deliver(router, revoke),
            answers -> true)
        .thenApply(answers -> answers.stream().anyMatch(r -> r.status() == Status.DONE));
  }
}
