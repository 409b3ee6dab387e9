package io.dmutex.redis.internal.topology;

import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;

import io.dmutex.redis.internal.config.Deployment;
import io.dmutex.redis.internal.driver.Command;
import io.dmutex.redis.internal.driver.RedisFailure;
import io.dmutex.redis.internal.driver.RedisFailure.Kind;
import io.dmutex.redis.internal.driver.Result;
import io.dmutex.redis.internal.transport.Topology;
import io.dmutex.redis.internal.transport.Wiring;
import io.dmutex.spi.Address;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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

  private final Wiring wiring;
  private final Deployment deployment;
  private final Scouts scouts;
  private final Map<Address, Opinion> opinions = new HashMap<>();
  private final Map<Address, RedisFailure> failures = new LinkedHashMap<>();
  private @Nullable Listener listener;
  private @Nullable Address primary;

  /** Creates a topology that has not yet asked. */
  public Sentinels(Wiring wiring) {
    this.wiring = wiring;
    deployment = wiring.deployment();
    List<Command> question = List.of(Command.of("SENTINEL", "MASTER", deployment.master()));
    scouts = new Scouts(wiring, question, deployment::sentinel, deployment::addresses, this::hear);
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
    scouts.askSoon();
  }

  @Override
  public void close() {
    scouts.close();
  }

  private void poll() {
    scouts.askSoon();
    wiring.loop().after(Math.min(wiring.pace().heartbeat(), SECONDS.toNanos(1)), this::poll);
  }

  private void hear(Address sentinel, List<Result> results) {
    Result result = results.get(0);
    RedisFailure failure = result.failure();
    Opinion opinion = failure == null ? opinionIn(result.values()) : null;
    if (opinion != null) {
      opinions.put(sentinel, opinion);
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
    } else if (newest == null && failures.size() == listed && scouts.areAllBack()) {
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

  /** During a failover, its leader has the new epoch but still the old address. */
  private static @Nullable Opinion opinionIn(List<?> reply) {
    Map<String, String> fields = new HashMap<>();
    for (int i = 0; i + 1 < reply.size(); i += 2) {
      fields.put(Result.text(reply.get(i)), Result.text(reply.get(i + 1)));
    }
    if (fields.getOrDefault("flags", "").contains("failover_in_progress")) {
      return null;
    }
    return new Opinion(
        new Address(
            fields.getOrDefault("ip", ""), Integer.parseInt(fields.getOrDefault("port", "0"))),
        Long.parseLong(fields.getOrDefault("config-epoch", "0")),
        System.nanoTime());
  }
}
