package io.dmutex.peer;

import static io.dmutex.peer.Group.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.internal.config.Address;
import io.dmutex.internal.config.MutexUri;
import io.dmutex.peer.internal.PeerBackend;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.peer.internal.net.Router;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Holder;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.proxy.Ports;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A broken hold keeps its lock until its holder has been told, or it has run out. */
@Execution(ExecutionMode.CONCURRENT)
class BreakTest {
  private static final Duration LEASE = Duration.ofSeconds(3);
  private static final String OPTIONS = "lease=" + LEASE;

  /** A holder without the engine, which would end its attempt as soon as it has been told. */
  private static final class Holding implements LockListener {
    final CompletableFuture<String> told = new CompletableFuture<>();
    final CompletableFuture<Long> token = new CompletableFuture<>();
    volatile long validUntil;

    @Override
    public void confirmed(long until) {
      validUntil = until;
    }

    @Override
    public void granted(long granted, long until) {
      validUntil = until;
      token.complete(granted);
    }

    @Override
    public void busy() {}

    @Override
    public void lost(String reason) {
      told.complete(reason);
    }

    @Override
    public void unreachable(Throwable cause) {}

    @Override
    public void refused(Throwable cause) {
      token.completeExceptionally(cause);
    }
  }

  @ParameterizedTest(name = "{0}, held by a guest: {1}")
  @CsvSource({"CENTRAL, false", "RICART_AGRAWALA, true", "TOKEN_RING, false"})
  void aHolderThatDoesNotLetGoKeepsTheLockUntilItsHoldRunsOut(Scheme scheme, boolean guest)
      throws Exception {
    try (Group group = new Group(scheme, guest ? 1 : 2, OPTIONS)) {
      MutexClient other = group.start(0);
      String uri = guest ? group.guestUri() : group.memberUri(1);
      PeerBackend backend = PeerBackend.open(MutexUri.parse(uri), Router.DIRECT);
      group.connect(backend);
      Holding holding = new Holding();
      Attempt attempt =
          backend.request(
              new LockRequest("lock", "holding", new Holder("host", 1, ""), true, Long.MAX_VALUE),
              holding);
      long token = holding.token.get();
      CompletableFuture<Hold> next = other.mutex("lock").acquireAsync(TIMEOUT);

      assertThat(backend.admin().breakHold("lock", "holding").get()).isTrue();

      assertThat(holding.told.get()).isEqualTo(LockListener.BROKEN);
      assertThat(next.get().fencingToken()).isGreaterThan(token);
      assertThat(System.nanoTime() - holding.validUntil).isPositive();
      attempt.end().get();
      assertThat(other.admin().inspect("lock").orElseThrow().holdId()).isEqualTo(next.get().id());
    }
  }

  @Test
  void aGuestThatIsCutOffLosesItsHoldBeforeTheNextGetsIt() throws Exception {
    try (Group group = Group.started(Scheme.CENTRAL, 1, OPTIONS);
        FaultProxy link = FaultProxy.to(Ports.LOOPBACK, group.addresses().get(0).port())) {
      MutexClient guest =
          group.connect(group.guestUri(), member -> new Address(link.host(), link.port()));
      Hold hold = guest.mutex("lock").acquire(TIMEOUT);
      CompletableFuture<Boolean> overlapped =
          group.member(0).mutex("lock").acquireAsync(TIMEOUT).thenApply(next -> hold.isValid());
      link.cut();

      assertThat(group.member(0).admin().breakHold("lock", hold.id())).isTrue();

      assertThat(overlapped.get()).isFalse();
    }
  }
}
