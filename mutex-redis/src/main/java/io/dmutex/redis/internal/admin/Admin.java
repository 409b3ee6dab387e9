package io.dmutex.redis.internal.admin;

import static java.util.stream.Collectors.groupingBy;

import io.dmutex.MutexInfo;
import io.dmutex.redis.internal.driver.Result;
import io.dmutex.redis.internal.script.Op;
import io.dmutex.redis.internal.script.Status;
import io.dmutex.redis.internal.script.Values;
import io.dmutex.redis.internal.transport.Reply;
import io.dmutex.redis.internal.transport.Router;
import io.dmutex.redis.internal.transport.Wiring;
import io.dmutex.spi.Finding;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The admin calls, for one store or for Redlock's several. Call them on any thread. */
public final class Admin {
  private final Wiring wiring;
  private final Quorum quorum;

  /** Creates the admin side of a client. */
  public Admin(Wiring wiring, List<Router> routers) {
    this.wiring = wiring;
    this.quorum = new Quorum(routers);
  }

  /** Describes the holder of a name. */
  public CompletableFuture<Optional<MutexInfo>> inspect(String name) {
    return Inquiry.run(wiring, inquiry -> inspect(inquiry, name));
  }

  /** Describes held names, in steps that never block the server for long. */
  public CompletableFuture<List<MutexInfo>> list(String prefix, int limit) {
    return Inquiry.run(
        wiring,
        inquiry -> {
          Listing listing = new Listing(inquiry, prefix, limit, name -> inspect(inquiry, name));
          return quorum.gather(listing::scan, done -> true).thenApply(done -> listing.found());
        });
  }

  /** Frees a name if that hold has it. */
  public CompletableFuture<Boolean> breakHold(String name, String holdId) {
    // It looks first, since a slow Redlock server can still have a hold that has been released.
    return Inquiry.run(
        wiring,
        inquiry ->
            inspect(inquiry, name)
                .thenCompose(
                    holder ->
                        holder.filter(info -> info.holdId().equals(holdId)).isPresent()
                            ? evict(inquiry, name, holdId)
                            : CompletableFuture.completedFuture(false)));
  }

  /** Finds out whether the servers are fit for locks. */
  public CompletableFuture<List<Finding>> check() {
    return Inquiry.run(wiring, inquiry -> new Checkup(inquiry, quorum).run());
  }

  private CompletableFuture<Optional<MutexInfo>> inspect(Inquiry inquiry, String name) {
    Op inspect = Op.on(wiring.layout().keysOf(name), Op.Type.INSPECT, "", "");
    return quorum
        .gather(
            router -> inquiry.ask(router, inspect).thenApply(reply -> describe(name, reply)),
            seen -> likeliest(seen).size() >= quorum.majority() || !mayBeHeld(seen))
        .thenApply(
            seen ->
                mayBeHeld(seen)
                    ? likeliest(seen).stream().min(Comparator.comparingInt(MutexInfo::waiters))
                    : Optional.empty());
  }

  private CompletableFuture<Boolean> evict(Inquiry inquiry, String name, String holdId) {
    Op evict = Op.on(wiring.layout().keysOf(name), Op.Type.EVICT, holdId, "");
    return quorum
        .gather(router -> inquiry.ask(router, evict), replies -> true)
        .thenApply(replies -> replies.stream().anyMatch(r -> r.status() == Status.DONE));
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

  private static Optional<MutexInfo> describe(String name, Reply reply) {
    return reply.status() == Status.DONE
        ? Values.describe(name, Result.text(reply.first()), (int) reply.secondNumber())
        : Optional.empty();
  }
}
