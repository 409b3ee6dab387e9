package io.dmutex.peer.internal.node;

import io.dmutex.MutexInfo;
import io.dmutex.MutexWaiter;
import io.dmutex.spi.LockRequest;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What one member, or several together, know of one name. Members answer at different moments, so
 * together they may name more holders than there ever were at once. Then the later ones count.
 *
 * @param grant one of the holds, if there is any; for {@link Query#waiters}, a waiter's request and
 *     time
 */
public record LockStatus(String name, int waiters, int holders, @Nullable Grant grant) {
  static LockStatus ofWaiter(String name) {
    return new LockStatus(name, 1, 0, null);
  }

  static LockStatus ofHolder(Grant grant) {
    return new LockStatus(grant.request().name(), 0, 1, grant);
  }

  static LockStatus ofPlace(LockRequest request, long sinceMicros) {
    return new LockStatus(request.name(), 1, 0, new Grant(request, 0, sinceMicros));
  }

  /** Describes each waiter in the answer to {@link Query#waiters}. */
  public static List<MutexWaiter> describeWaiters(List<LockStatus> answer) {
    return answer.stream()
        .map(LockStatus::grant)
        .filter(Objects::nonNull)
        .map(place -> place.request().describeWaiter(since(place)))
        .toList();
  }

  /** Describes each name that is held. */
  public static List<MutexInfo> describeNames(List<LockStatus> answer) {
    List<MutexInfo> names = new ArrayList<>();
    for (LockStatus status : answer) {
      if (status.grant != null) {
        int holders = Math.min(status.holders, status.grant.request().limit());
        names.add(describe(status.grant, status.waiters, holders));
      }
    }
    return names;
  }

  /** Describes each holder in the answer to {@link Query#holders}. */
  public static List<MutexInfo> describeHolders(List<LockStatus> answer) {
    List<Grant> latestFirst =
        answer.stream()
            .map(LockStatus::grant)
            .filter(Objects::nonNull)
            .sorted(Comparator.comparingLong(Grant::token).reversed())
            .toList();
    List<Grant> together = new ArrayList<>();
    int least = Integer.MAX_VALUE;
    for (Grant grant : latestFirst) {
      if (together.size() < Math.min(least, grant.request().limit())) {
        together.add(grant);
        least = Math.min(least, grant.request().limit());
      }
    }
    int waiters = answer.stream().mapToInt(LockStatus::waiters).sum();
    return together.stream().map(grant -> describe(grant, waiters, together.size())).toList();
  }

  LockStatus merge(LockStatus other) {
    int allWaiters = waiters + other.waiters;
    if (grant == null || other.grant == null) {
      Grant only = grant == null ? other.grant : grant;
      return new LockStatus(name, allWaiters, holders + other.holders, only);
    }
    boolean older = grant.token() < other.grant.token();
    if (grant.request().isExclusive() || other.grant.request().isExclusive()) {
      LockStatus later = older ? other : this;
      return new LockStatus(name, allWaiters, later.holders, later.grant);
    }
    return new LockStatus(name, allWaiters, holders + other.holders, older ? grant : other.grant);
  }

  private static MutexInfo describe(Grant grant, int waiters, int holders) {
    return grant.request().describe(since(grant), grant.token(), waiters).withHolders(holders);
  }

  private static Instant since(Grant grant) {
    return Instant.EPOCH.plus(grant.sinceMicros(), ChronoUnit.MICROS);
  }
}
