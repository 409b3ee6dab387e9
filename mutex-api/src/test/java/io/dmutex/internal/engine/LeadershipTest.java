package io.dmutex.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.LeaderWork;
import io.dmutex.Leadership;
import io.dmutex.MutexClient;
import io.dmutex.internal.MutexClients;
import io.dmutex.internal.concurrent.Suspensions;
import io.dmutex.internal.config.Timing;
import io.dmutex.internal.engine.ScriptedBackend.Request;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What the contract suite cannot make a real backend do to a candidate. */
@Timeout(60)
class LeadershipTest {
  private static final Duration SOON = Duration.ofSeconds(20);

  private final ScriptedBackend backend =
      new ScriptedBackend(Timing.DEFAULT.withLease(Duration.ofMillis(300)));
  private final BlockingQueue<Hold> terms = new LinkedBlockingQueue<>();
  private final CompletableFuture<Boolean> mayReturn = new CompletableFuture<>();
  private final LeaderWork deafToInterrupts =
      hold -> {
        terms.add(hold);
        mayReturn.join();
      };

  @Test
  void aCandidateThatIsRefusedStandsAgain() throws Exception {
    try (MutexClient client = MutexClients.of(backend)) {
      Leadership leadership = client.mutex("a").lead(deafToInterrupts);
      backend.next().listener().refused(new IllegalStateException("wrong password"));
      backend.next().grant();
      terms.take();
      assertThat(leadership.isLeader()).isTrue();
      mayReturn.complete(true);
    }
  }

  @Test
  void aLostLockWaitsALeaseForWorkThatHangsAndNoSecondTermBeginsBesideIt() throws Exception {
    try (MutexClient client = MutexClients.of(backend)) {
      client.mutex("a").lead(deafToInterrupts);
      Request first = backend.next();
      first.grant();
      terms.take();
      long start = System.nanoTime();

      first.listener().lost("its session expired");

      assertThat(first.ended()).succeedsWithin(SOON);
      assertThat(Duration.ofNanos(System.nanoTime() - start))
          .isGreaterThanOrEqualTo(backend.timing.lease());
      assertThat(backend.requests).isEmpty();
      mayReturn.complete(true);
      assertThat(backend.next().asked().id()).isNotEqualTo(first.asked().id());
    }
  }

  @Test
  void workThatHangsDoesNotKeepTheClientFromClosing() throws Exception {
    MutexClient client = MutexClients.of(backend);
    Leadership leadership = client.mutex("a").lead(deafToInterrupts);
    backend.next().grant();
    Hold term = terms.take();

    CompletableFuture<?> closing = CompletableFuture.runAsync(client::close);

    assertThat(backend.closed).succeedsWithin(SOON);
    assertThat(term.isValid()).isFalse();
    mayReturn.complete(true);
    assertThat(closing).succeedsWithin(SOON);
    leadership.close();
  }

  @Test
  void drainingEndsTheTermInsteadOfWaitingForIt() throws Exception {
    try (MutexClient client = MutexClients.of(backend)) {
      CompletableFuture<String> checkpoint = new CompletableFuture<>();
      backend.onRequest = Request::grant;
      client
          .mutex("a")
          .lead(
              hold -> {
                try {
                  terms.add(hold);
                  new CountDownLatch(1).await();
                } finally {
                  checkpoint.complete(client.mutex("checkpoint").call(SOON, Hold::id));
                }
              });
      terms.take();

      assertThat(EngineClient.drain(client)).succeedsWithin(SOON);

      assertThat(checkpoint).isCompleted();
      assertThatIllegalStateException().isThrownBy(() -> client.mutex("b").lead(deafToInterrupts));
    }
  }

  @Test
  void aLossAndClosingInterruptWorkThatIsWindingDownAfterResigning() throws Exception {
    try (MutexClient client = MutexClients.of(backend)) {
      Semaphore interrupts = new Semaphore(0);
      Leadership leadership =
          client
              .mutex("a")
              .lead(
                  hold -> {
                    terms.add(hold);
                    for (int i = 0; i < 3; i++) {
                      assertThatThrownBy(new CountDownLatch(1)::await);
                      interrupts.release();
                    }
                  });
      Request request = backend.next();
      request.grant();
      terms.take();

      leadership.resign();
      interrupts.acquire();
      request.listener().lost("its session expired");
      interrupts.acquire();
      leadership.close();

      assertThat(interrupts.availablePermits()).isOne();
    }
  }

  @Test
  void aCandidateThatGetsNoThreadGivesTheLockBackAndStandsAgain() throws Exception {
    SystemThreads real = new SystemThreads(Suspensions.SYSTEM);
    AtomicInteger starts = new AtomicInteger();
    InvocationHandler failingOnce =
        (proxy, method, arguments) -> {
          if (method.getName().equals("leaders") && starts.getAndIncrement() == 0) {
            throw new OutOfMemoryError("unable to create native thread");
          }
          return method.invoke(real, arguments);
        };
    Class<?>[] type = {EngineThreads.class};
    EngineThreads threads =
        (EngineThreads) Proxy.newProxyInstance(getClass().getClassLoader(), type, failingOnce);
    backend.onRequest = Request::grant;
    try (MutexClient client = new EngineClient(backend, threads)) {
      client.mutex("a").lead(deafToInterrupts);

      assertThat(backend.next().ended()).succeedsWithin(SOON);
      assertThat(terms.take().id()).isEqualTo(backend.next().asked().id());
      mayReturn.complete(true);
    }
  }

  @Test
  void whateverTheMomentOfResigningOrClosingNoTwoWorkAndNothingIsLeft() {
    long seed = System.nanoTime();
    Random random = new Random(seed);
    AtomicInteger working = new AtomicInteger();
    AtomicInteger mostAtOnce = new AtomicInteger();
    LeaderWork work =
        hold -> {
          mostAtOnce.accumulateAndGet(working.incrementAndGet(), Math::max);
          try {
            new CountDownLatch(1).await();
          } finally {
            LockSupport.parkNanos(100_000);
            working.decrementAndGet();
          }
        };
    try (MutexClient client = MutexClient.connect("memory://" + UUID.randomUUID())) {
      for (int round = 0; round < 150; round++) {
        List<Leadership> all = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
          all.add(client.mutex("a").lead(work));
        }
        for (int step = random.nextInt(8); step > 0; step--) {
          LockSupport.parkNanos(random.nextInt(300_000));
          all.get(random.nextInt(3)).resign();
        }
        all.forEach(Leadership::close);
        assertThat(working).as("at work after closing, seed %d", seed).hasValue(0);
      }
      assertThat(client.mutex("a").tryAcquire()).as("free, seed %d", seed).isPresent();
    }
    assertThat(mostAtOnce).as("at work at once, seed %d", seed).hasValue(1);
  }
}
