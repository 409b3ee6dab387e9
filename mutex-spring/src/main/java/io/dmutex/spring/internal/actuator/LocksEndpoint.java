package io.dmutex.spring.internal.actuator;

import io.dmutex.MutexAdmin;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.MutexWaiter;
import io.dmutex.internal.text.Names;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;

/** Shows who holds the backend's locks and who waits. It changes nothing. */
@Endpoint(id = "dmutex", defaultAccess = Access.READ_ONLY)
public class LocksEndpoint {
  private static final int LIMIT = 1_000;

  /** Each lock's waiters take a request of their own, so only the most wanted locks show theirs. */
  private static final int LOCKS_WITH_QUEUE = 20;

  private static final int WAITERS_SHOWN = 100;

  private final MutexClient client;

  /** Shows that client's backend. */
  public LocksEndpoint(MutexClient client) {
    this.client = client;
  }

  /** Lists the holds. */
  @ReadOperation
  public Map<String, Object> locks() {
    return locksStartingWith("");
  }

  /** Lists the holds of the locks whose names start with the prefix. */
  @ReadOperation
  public Map<String, Object> locksStartingWith(@Selector String prefix) {
    try {
      Names.checkPrefix(prefix);
    } catch (IllegalArgumentException e) {
      throw new InvalidEndpointRequestException(e.getMessage(), e.getMessage(), e);
    }
    MutexAdmin admin = client.admin();
    List<MutexInfo> held =
        admin.list(prefix, LIMIT + 1).stream()
            .flatMap(
                lock -> lock.holders() > 1 ? admin.holders(lock.name()).stream() : Stream.of(lock))
            .limit(LIMIT + 1)
            .toList();
    Map<String, Object> body = new LinkedHashMap<>();
    body.put("locks", held.stream().limit(LIMIT).map(LocksEndpoint::describe).toList());
    body.put("queues", queuesOf(held, admin));
    body.put("truncated", held.size() > LIMIT);
    return OperationResponseBody.of(body);
  }

  private static Map<String, Object> queuesOf(List<MutexInfo> held, MutexAdmin admin) {
    Map<String, Object> queues = new LinkedHashMap<>();
    held.stream()
        .filter(lock -> lock.waiters() > 0)
        .sorted(Comparator.comparingInt(MutexInfo::waiters).reversed())
        .map(MutexInfo::name)
        .distinct()
        .limit(LOCKS_WITH_QUEUE)
        .forEach(
            name ->
                queues.put(
                    name,
                    admin.waiters(name, WAITERS_SHOWN).stream()
                        .map(LocksEndpoint::describeWaiter)
                        .toList()));
    return queues;
  }

  private static Map<String, Object> describeWaiter(MutexWaiter waiter) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("foreign", waiter.isForeign());
    fields.put("since", waiter.since().toString());
    if (!waiter.isForeign()) {
      fields.put("host", waiter.host());
      fields.put("pid", waiter.pid());
      fields.put("label", waiter.label());
      fields.put("thread", waiter.thread());
      fields.put("shared", waiter.isShared());
      waiter.permits().ifPresent(permits -> fields.put("permits", permits));
    }
    return fields;
  }

  private static Map<String, Object> describe(MutexInfo info) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("name", info.name());
    fields.put("waiters", info.waiters());
    fields.put("foreign", info.isForeign());
    if (!info.isForeign()) {
      fields.put("holdId", info.holdId());
      fields.put("host", info.host());
      fields.put("pid", info.pid());
      fields.put("label", info.label());
      fields.put("thread", info.thread());
      fields.put("since", info.since().toString());
      fields.put("token", info.token());
      fields.put("holders", info.holders());
      fields.put("shared", info.isShared());
      info.permits().ifPresent(permits -> fields.put("permits", permits));
      info.minHoldUntil().ifPresent(end -> fields.put("minHoldUntil", end.toString()));
    }
    return fields;
  }
}
