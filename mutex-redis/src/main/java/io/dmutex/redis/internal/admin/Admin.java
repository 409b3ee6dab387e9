package io.dmutex.redis.internal.admin;

import static java.util.stream.Collectors.groupingBy;

import io.dmutex.MutexInfo;
import io.dmutex.internal.lease.Status;
import io.dmutex.redis.internal.driver.Result;
import io.dmutex.redis.internal.script.Op;
import io.dmutex.redis.internal.script.Values;
import io.dmutex.redis.internal.transport.Answer;
import io.dmutex.redis.internal.transport.ClientContext;
import io.dmutex.redis.internal.transport.Router;
import io.dmutex.spi.Finding;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The admin calls, for one store or for Redlock's several. Call them on any thread. */
public final class Admin {
  private final ClientContext context;
  private final Quorum quorum;

  /** Creates the admin side of a client. */
  public Admin(ClientContext context, List<Router> routers) {
    this.context = context;
    this.quorum = new Quorum(routers);
  }

  /** Describes the holder of a name. */
  public CompletableFuture<Optional<MutexInfo>> inspect(String name) {
    return Requests.run(context, requests -> inspect(requests, name));
  }

  /** Describes held names, in steps that never block the server for long. */
  public CompletableFuture<List<MutexInfo>> list(String prefix, int limit, Runnable onProgress) {
    return Requests.run(
        context,
        requests -> {
          Listing listing =
              new Listing(requests, prefix, limit, onProgress, name -> inspect(requests, name));
          return quorum.gather(listing::scan, done -> true).thenApply(done -> listing.found());
        });
  }

  /** Revokes a hold, if it has the name. */
  public CompletableFuture<Boolean> breakHold(String name, String holdId) {
    // It looks first, since a slow Redlock server can still have a hold that has been released.
    return Requests.run(
        context,
        requests ->
            inspect(requests, name)
                .thenCompose(
                    holder ->
                        holder.filter(info -> info.holdId().equals(holdId)).isPresent()
                            ? revoke(requests, name, holdId)
                            : CompletableFuture.completedFuture(false)));
  }

  /** Finds out whether the servers are fit for locks. */
  public CompletableFuture<List<Finding>> check() {
    return Requests.run(context, requests -> new ServerCheck(requests, quorum).run());
  }

  private CompletableFuture<Optional<MutexInfo>> inspect(Requests requests, String name) {
    Op inspect = Op.inspect(context.layout().keysOf(name));
    return quorum
        .gather(
            router -> requests.ask(router, inspect).thenApply(answer -> describe(name, answer)),
            seen -> likeliest(seen).size() >= quorum.majority() || !mayBeHeld(seen))
        .thenApply(
            seen ->
                mayBeHeld(seen)
                    ? likeliest(seen).stream().min(Comparator.comparingInt(MutexInfo::waiters))
                    : Optional.empty());
  }

  private CompletableFuture<Boolean> revoke(Requests requests, String name, String holdId) {
    Op revoke = Op.revoke(context.layout().keysOf(name), holdId);
    return quorum
        .gather(router -> requests.ask(router, revoke), answers -> true)
        .thenApply(answers -> answers.stream().anyMatch(r -> r.status() == Status.DONE));
  }

  /** Counts the servers that have not answered for the likeliest holder. */
  private boolean mayBeHeld(List<Optional<MutexInfo>> seen) {
    return likeliest(seen).size() + quorum.routers().size() - seen.size() >= quorum.majority();
  }

  /** Returns the sightings of the hold that the most servers have. */
  private static List<MutexInfo> likeliest(List<Optional<MutexInfo>> seen) {
    return seen.stream()
        .flatMap(Optional::stream)
        .collect(groupingBy(MutexInfo::holdId))
        .values()
        .stream()
        .max(Comparator.comparingInt(List::size))
        .orElse(List.of());
  }

  private static Optional<MutexInfo> describe(String name, Answer answer) {
    return answer.status() == Status.DONE
        ? Values.describe(
            name,
            Result.text(answer.first()),
            ((Long) answer.second()).intValue(),
            answer.marker().floor())
        : Optional.empty();
  }
}
