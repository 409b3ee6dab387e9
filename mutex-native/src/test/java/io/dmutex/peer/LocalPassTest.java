package io.dmutex.peer;

import static io.dmutex.peer.Group.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexAdmin;
import io.dmutex.MutexInfo;
import io.dmutex.internal.config.Address;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.testkit.proxy.FaultProxy;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A member of a {@code central} group hands a lock from one of its own waiters to the next. */
class LocalPassTest {
  @Test
  void aPassNeedsNoAnswerFromTheCoordinator() throws Exception {
    try (Group group = new Group(Scheme.CENTRAL, 2, "lease=5s");
        FaultProxy toFirst = proxyFor(group.addresses().get(0));
        FaultProxy toSecond = proxyFor(group.addresses().get(1))) {
      group.start(0, second -> new Address(toSecond.host(), toSecond.port()));
      group.start(1, first -> new Address(toFirst.host(), toFirst.port()));
      Group.awaitView(group.member(0), 2);
      MutexAdmin admin = group.afterLeader(0).admin();
      Mutex mutex = group.afterLeader(1).mutex("lock");
      Hold hold = mutex.acquire(TIMEOUT);
      List<CompletableFuture<Hold>> waiters =
          Stream.generate(() -> mutex.acquireAsync(TIMEOUT)).limit(3).toList();
      await().atMost(TIMEOUT).until(() -> admin.inspect("lock").orElseThrow().waiters() == 3);

      toFirst.stall();
      toSecond.stall();
      for (CompletableFuture<Hold> waiter : waiters) {
        assertThat(waiter).isNotDone();
        long token = hold.fencingToken();
        hold.close();
        hold = waiter.get();
        assertThat(hold.fencingToken()).isGreaterThan(token);
      }
      toFirst.heal();
      toSecond.heal();

      MutexInfo found = admin.inspect("lock").orElseThrow();
      assertThat(found.holdId()).isEqualTo(hold.id());
      assertThat(found.waiters()).isZero();
      hold.close();
      assertThat(group.afterLeader(0).mutex("lock").tryAcquire()).isPresent();
    }
  }

  private static FaultProxy proxyFor(Address member) {
    return FaultProxy.to(member.host(), member.port());
  }
}
