package io.dmutex.internal;

import io.dmutex.MutexInfo;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Backend;
import io.dmutex.spi.Finding;
import io.dmutex.spi.Holder;
import io.dmutex.spi.Ticket;
import io.dmutex.spi.Timing;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Lifts a backend's tokens above those of the store that it replaces. The floor is added, since
 * taking the larger of the two would give many grants the same token.
 */
public final class TokenFloor implements Backend {
  /** Leaves as much room again for the backend's own tokens. */
  private static final long HIGHEST = 1L << 62;

  private final Backend backend;
  private final long floor;

  private TokenFloor(Backend backend, long floor) {
    this.backend = backend;
    this.floor = floor;
  }

  /** Returns a backend whose tokens are all above the floor. */
  public static Backend under(Backend backend, long floor) {
    return floor == 0 ? backend : new TokenFloor(backend, floor);
  }

  /** Returns the floor, if it is in range. */
  public static long check(long floor) {
    if (floor < 0 || floor > HIGHEST) {
      throw outOfRange();
    }
    return floor;
  }

  /** Reads a floor from an option's value. */
  public static long parse(String text) {
    try {
      return check(Long.parseLong(text));
    } catch (NumberFormatException e) {
      throw outOfRange();
    }
  }

  @Override
  public Timing timing() {
    return backend.timing();
  }

  @Override
  public String describe() {
    return backend.describe();
  }

  @Override
  public Ticket request(Attempt attempt) {
    return backend.request(new Lifted(attempt, floor));
  }

  @Override
  public CompletableFuture<Optional<MutexInfo>> inspect(String name) {
    return map(backend.inspect(name), info -> info.map(this::lift));
  }

  @Override
  public CompletableFuture<List<MutexInfo>> list(String prefix, int limit) {
    return map(backend.list(prefix, limit), infos -> infos.stream().map(this::lift).toList());
  }

  @Override
  public CompletableFuture<Boolean> breakHold(String name, String holdId) {
    return backend.breakHold(name, holdId);
  }

  @Override
  public CompletableFuture<List<Finding>> check() {
    return backend.check();
  }

  @Override
  public void close() {
    backend.close();
  }

  private MutexInfo lift(MutexInfo info) {
    if (info.isForeign()) {
      return info;
    }
    Holder holder = new Holder(info.host(), info.pid(), info.label());
    return MutexInfo.of(
        info.name(), info.holdId(), holder, info.since(), info.token() + floor, info.waiters());
  }

  /** Unlike {@code thenApply}, passes a cancellation back to the backend. */
  private static <T> CompletableFuture<T> map(CompletableFuture<T> answer, Function<T, T> change) {
    CompletableFuture<T> changed = answer.thenApply(change);
    changed.whenComplete((value, failure) -> answer.cancel(false));
    return changed;
  }

  private static IllegalArgumentException outOfRange() {
    return new IllegalArgumentException("token-floor must be a whole number from 0 to " + HIGHEST);
  }

  private record Lifted(Attempt attempt, long floor) implements Attempt {
    @Override
    public String name() {
      return attempt.name();
    }

    @Override
    public String id() {
      return attempt.id();
    }

    @Override
    public Holder holder() {
      return attempt.holder();
    }

    @Override
    public boolean waits() {
      return attempt.waits();
    }

    @Override
    public long maxWaitNanos() {
      return attempt.maxWaitNanos();
    }

    @Override
    public void confirmed(long validUntil) {
      attempt.confirmed(validUntil);
    }

    @Override
    public void granted(long token, long validUntil) {
      attempt.granted(token + floor, validUntil);
    }

    @Override
    public void busy() {
      attempt.busy();
    }

    @Override
    public void lost(String reason) {
      attempt.lost(reason);
    }

    @Override
    public void unreachable(Throwable cause) {
      attempt.unreachable(cause);
    }

    @Override
    public void refused(Throwable cause) {
      attempt.refused(cause);
    }
  }
}
