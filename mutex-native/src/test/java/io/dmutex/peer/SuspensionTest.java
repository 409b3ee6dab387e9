package io.dmutex.peer;

import static io.dmutex.peer.Group.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexUnavailableException;
import io.dmutex.internal.concurrent.Clock;
import io.dmutex.internal.concurrent.Suspensions;
import io.dmutex.internal.config.Address;
import io.dmutex.internal.config.MutexUri;
import io.dmutex.peer.internal.PeerBackend;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.peer.internal.net.PeerSettings;
import io.dmutex.peer.internal.net.Router;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.proxy.Ports;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One member's wall clock jumps ahead of its monotonic one, as when its machine wakes up. */
@Execution(ExecutionMode.CONCURRENT)
class SuspensionTest {
  private static final Duration LEASE = Duration.ofSeconds(4);
  private static final String OPTIONS = "timeout=1s&lease=" + LEASE;

  private final AtomicLong jumpMillis = new AtomicLong();

  @ParameterizedTest(name = "to a guest: {0}")
  @ValueSource(booleans = {false, true})
  void aCoordinatorThatWakesAloneGrantsNothing(boolean toAGuest) throws Exception {
    try (Group group = new Group(Scheme.CENTRAL, 2, OPTIONS);
        FaultProxy link = FaultProxy.to(Ports.LOOPBACK, group.addresses().get(1).port())) {
      MutexClient sleeper = startSleeper(group, other -> new Address(link.host(), link.port()));
      group.start(1, SuspensionTest::nowhere);
      MutexClient client =
          toAGuest
              ? group.connect("central://" + group.addresses().get(0) + "?" + OPTIONS)
              : sleeper;
      client.mutex("lock").acquire(TIMEOUT).close();

      link.cut();
      jumpMillis.set(LEASE.toMillis());

      assertThatThrownBy(() -> client.mutex("lock").tryAcquire())
          .isInstanceOf(MutexUnavailableException.class);
      link.heal();
      client.mutex("lock").acquire(TIMEOUT).close();
    }
  }

  @Test
  void aClockThatWasOnlySetForwardFreesNoGuestsLockEarly() throws Exception {
    try (Group group = new Group(Scheme.CENTRAL, 2, OPTIONS)) {
      startSleeper(group, Router.DIRECT);
      group.start(1);
      MutexClient guest = group.connect("central://" + group.addresses().get(0) + "?" + OPTIONS);
      Hold hold = guest.mutex("lock").acquire(TIMEOUT);
      long validUntil = System.nanoTime() + hold.remainingValidity().toNanos();
      CompletableFuture<Hold> next = group.member(1).mutex("lock").acquireAsync(TIMEOUT);

      jumpMillis.set(Duration.ofHours(1).toMillis());

      assertThat(next.get().fencingToken()).isGreaterThan(hold.fencingToken());
      assertThat(System.nanoTime() - validUntil).isPositive();
    }
  }

  @Test
  void aSmallStepCostsNoHold() throws Exception {
    try (Group group = new Group(Scheme.CENTRAL, 2, OPTIONS)) {
      MutexClient sleeper = startSleeper(group, Router.DIRECT);
      group.start(1);
      Hold hold = sleeper.mutex("lock").acquire(TIMEOUT);

      jumpMillis.set(LEASE.toMillis() / 8);

      await().atMost(TIMEOUT).during(LEASE).until(hold::isValid);
    }
  }

  private MutexClient startSleeper(Group group, Router router) {
    MutexUri uri = MutexUri.parse(group.memberUri(0));
    Suspensions suspensions =
        new Suspensions(Clock.SYSTEM, () -> System.currentTimeMillis() + jumpMillis.get());
    return group.connect(
        new PeerBackend(new PeerSettings(uri), uri.settings(), router, suspensions));
  }

  private static Address nowhere(Address member) throws UnknownHostException {
    throw new UnknownHostException();
  }
}
