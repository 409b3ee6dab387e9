package io.dmutex.peer;

import static io.dmutex.peer.Group.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.internal.config.Address;
import io.dmutex.peer.internal.algorithm.Scheme;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Members on machines called a, b, c and so on, each of which can restart with another list. All of
 * them contend for one lock, and closing this asserts that they took turns with rising tokens.
 */
final class Rollout implements AutoCloseable {
  static final Duration LEASE = Duration.ofSeconds(3);

  private static final Duration SLACK = Duration.ofSeconds(6);
  private static final Executor SOON = CompletableFuture.delayedExecutor(30, TimeUnit.MILLISECONDS);

  private final Scheme scheme;
  private final Duration pauseLimit;
  private final Group group;
  private final Map<Character, MutexClient> members = new HashMap<>();

  /** The clients that are contending. */
  private final Map<MutexClient, Integer> grantsByClient = new ConcurrentHashMap<>();

  private final List<String> violations = new ArrayList<>();
  private @Nullable Hold last;
  private long lastGrantAt;
  private Duration longestPause = Duration.ZERO;

  Rollout(Scheme scheme) {
    this(scheme, LEASE);
  }

  /** Takes the longest lease with which members grant. A change pauses for about two of those. */
  Rollout(Scheme scheme, Duration longestLease) {
    this.scheme = scheme;
    pauseLimit = longestLease.multipliedBy(2).plus(SLACK);
    group = new Group(scheme, 5, "");
  }

  /** Starts or restarts the machines, one after the other, with a list such as "abc". */
  void start(String machines, String list) {
    start(machines, list, "lease=" + LEASE);
  }

  void start(String machines, String list, String options) {
    for (int i = 0; i < machines.length(); i++) {
      char machine = machines.charAt(i);
      stop(String.valueOf(machine));
      members.put(machine, connect(list, options + "&self=" + address(machine)));
    }
  }

  void stop(String machines) {
    for (int i = 0; i < machines.length(); i++) {
      MutexClient member = members.remove(machines.charAt(i));
      if (member != null) {
        grantsByClient.remove(member);
        member.close();
      }
    }
  }

  /** Starts a client that contends: a guest, unless the options name a self. */
  MutexClient connect(String list, String options) {
    String addresses = Group.listOf(list.chars().mapToObj(this::address).toList());
    MutexClient client = group.connect(scheme + "://" + addresses + "?secret=s&" + options);
    grantsByClient.put(client, 0);
    contend(client);
    return client;
  }

  MutexClient member(char machine) {
    return members.get(machine);
  }

  /** Waits until each of the machines has had the lock again. */
  void awaitGrantsAt(String machines) {
    machines.chars().forEach(machine -> awaitGrantsAt(member((char) machine)));
  }

  void awaitGrantsAt(MutexClient client) {
    int before = grantsByClient.get(client);
    await().atMost(TIMEOUT).until(() -> grantsByClient.get(client) > before + 1);
  }

  /** Asserts that a hold of that machine's lasts for longer than another group takes to start. */
  void assertGoesOn(char machine) throws InterruptedException {
    awaitGrantsAt(member(machine));
    try (Hold hold = member(machine).mutex("bystander").acquire(TIMEOUT)) {
      await().atMost(TIMEOUT).during(LEASE.multipliedBy(3).dividedBy(2)).until(hold::isValid);
    }
  }

  @Override
  public void close() {
    grantsByClient.clear();
    group.close();
    synchronized (this) {
      assertThat(violations).isEmpty();
      assertThat(longestPause).as("the longest pause").isLessThan(pauseLimit);
    }
  }

  private Address address(int machine) {
    return group.addresses().get(machine - 'a');
  }

  private void contend(MutexClient client) {
    CompletableFuture.completedFuture(client)
        .thenCompose(open -> open.mutex("lock").acquireAsync(TIMEOUT))
        .thenApply(hold -> check(client, hold))
        .thenComposeAsync(Hold::releaseAsync, SOON)
        .whenCompleteAsync(
            (released, refusedOrLost) -> {
              if (grantsByClient.containsKey(client)) {
                contend(client);
              }
            },
            SOON);
  }

  private synchronized Hold check(MutexClient client, Hold hold) {
    boolean lastIsValid = last != null && last.isValid();
    if (hold.isValid()) {
      if (lastIsValid) {
        violations.add("two holders");
      } else if (last != null && hold.fencingToken() <= last.fencingToken()) {
        violations.add("token " + hold.fencingToken() + " after " + last.fencingToken());
      }
      Duration pause = Duration.ofNanos(last == null ? 0 : System.nanoTime() - lastGrantAt);
      longestPause = pause.compareTo(longestPause) > 0 ? pause : longestPause;
      last = hold;
      lastGrantAt = System.nanoTime();
      grantsByClient.computeIfPresent(client, (same, grants) -> grants + 1);
    }
    return hold;
  }
}
