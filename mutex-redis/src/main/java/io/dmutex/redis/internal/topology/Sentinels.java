package io.dmutex.redis.internal.topology;

import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;

import io.dmutex.internal.config.Address;
import io.dmutex.internal.lease.StoreFailure.Kind;
import io.dmutex.redis.internal.config.Deployment;
import io.dmutex.redis.internal.driver.Command;
import io.dmutex.redis.internal.driver.RedisFailure;
import io.dmutex.redis.internal.driver.Result;
import io.dmutex.redis.internal.transport.ClientContext;
import io.dmutex.redis.internal.transport.Topology;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The primary according to the sentinel with the newest configuration. They are asked all the time,
 * since a deposed primary that the sentinels cannot reach goes on serving its clients.
 */
public final class Sentinels implements Topology {
  private record Opinion(Address primary, long epoch, long heardAt) {
    boolean isRecent() {
      return System.nanoTime() - heardAt < MEMORY_NANOS;
    }
  }

  private final ClientContext context;
  private final Deployment deployment;
  private final TopologyPoller poller;
  private final Map<Address, Opinion> opinions = new HashMap<>();
  private final Map<Address, RedisFailure> failures = new LinkedHashMap<>();

  /** The sentinels that are leading a failover. */
  private final Set<Address> leading = new HashSet<>();

  private @Nullable Listener listener;
  private @Nullable Address primary;

  /** Creates a topology that has not yet asked. */
  public Sentinels(ClientContext context) {
    this.context = context;
    deployment = context.deployment();
    poller =
        new TopologyPoller(
            context, this::questionsFor, deployment::sentinel, deployment::addresses, this::hear);
  }

  @Override
  public void start(Listener listener) {
    this.listener = listener;
    poll();
  }

  @Override
  public @Nullable Address primaryOf(int slot) {
    return primary;
  }

  @Override
  public Map<Address, Integer> primaries() {
    return primary == null ? Map.of() : Map.of(primary, 0);
  }

  @Override
  public void refresh() {
    poller.askSoon();
  }

  @Override
  public void close() {
    poller.close();
  }

  private void poll() {
    poller.askSoon();
    context
        .scheduler()
        .after(Math.min(context.intervals().heartbeat(), SECONDS.toNanos(1)), this::poll);
  }

  /** The second is asked only when it is needed, since a sentinel's user may not be allowed it. */
  private List<Command> questionsFor(Address sentinel) {
    Command state = Command.of("SENTINEL", "MASTER", deployment.master());
    return leading.contains(sentinel)
        ? List.of(state, Command.of("SENTINEL", "GET-MASTER-ADDR-BY-NAME", deployment.master()))
        : List.of(state);
  }

  private void hear(Address sentinel, List<Result> results) {
    RedisFailure failure = results.get(0).failure();
    Opinion opinion = failure == null ? opinionOf(sentinel, results) : null;
    if (opinion != null) {
      opinions.merge(sentinel, opinion, this::laterOf);
      failures.remove(sentinel);
    } else {
      failures.put(
          sentinel,
          failure != null
              ? failure.between("sentinel ", "")
              : RedisFailure.of(Kind.REFUSED, "a failover is in progress"));
    }
    if (listener != null) {
      decide(listener);
    }
  }

  /** Behind a lone address there may be several sentinels, of which one missed a failover. */
  private Opinion laterOf(Opinion before, Opinion now) {
    boolean stale = now.epoch() < before.epoch() && before.isRecent();
    return stale && deployment.addresses().size() == 1 ? before : now;
  }

  private void decide(Listener told) {
    int listed = deployment.addresses().size();
    if (opinions.values().stream().filter(Opinion::isRecent).count() > listed / 2) {
      opinions.values().removeIf(opinion -> !opinion.isRecent());
    }
    // The first to answer may be one that missed the last failover.
    boolean allHeard =
        deployment.addresses().stream()
            .allMatch(one -> opinions.containsKey(one) || failures.containsKey(one));
    boolean enough = opinions.size() > listed / 2 || allHeard || primary != null;
    Opinion newest =
        opinions.values().stream()
            .max(
                Comparator.comparingLong(Opinion::epoch)
                    .thenComparing(opinion -> opinion.primary().equals(primary)))
            .orElse(null);
    if (newest != null && enough) {
      primary = newest.primary();
      told.surveyed();
    } else if (newest == null && failures.size() == listed && poller.areAllBack()) {
      told.surveyFailed(allFailures());
    }
  }

  /** A wrong name or password must not hide behind one sentinel that is down. */
  private RedisFailure allFailures() {
    boolean hopeless = failures.values().stream().allMatch(f -> f.kind() == Kind.DENIED);
    return RedisFailure.of(
        hopeless ? Kind.DENIED : Kind.REFUSED,
        failures.values().stream().map(RedisFailure::getMessage).distinct().collect(joining("; ")));
  }

  private @Nullable Opinion opinionOf(Address sentinel, List<Result> results) {
    List<?> reply = results.get(0).values();
    Map<String, String> fields = new HashMap<>();
    for (int i = 0; i + 1 < reply.size(); i += 2) {
      fields.put(Result.text(reply.get(i)), Result.text(reply.get(i + 1)));
    }
    Address listed = addressOf(fields.getOrDefault("ip", ""), fields.getOrDefault("port", "0"));
    long epoch = Long.parseLong(fields.getOrDefault("config-epoch", "0"));
    if (!fields.getOrDefault("flags", "").contains("failover_in_progress")) {
      leading.remove(sentinel);
      return new Opinion(listed, epoch, System.nanoTime());
    }
    if (leading.add(sentinel)) {
      poller.askSoon();
    }
    // A failover's leader has the new epoch from the promotion on, but lists the old address until
    // every replica has caught up. Only the second answer names the promoted server.
    List<?> named = results.size() > 1 ? results.get(1).values() : List.of();
    Address promoted =
        named.size() == 2
            ? addressOf(Result.text(named.get(0)), Result.text(named.get(1)))
            : listed;
    return promoted.equals(listed) ? null : new Opinion(promoted, epoch, System.nanoTime());
  }

  private static Address addressOf(String host, String port) {
    return new Address(host, Integer.parseInt(port));
  }
}
