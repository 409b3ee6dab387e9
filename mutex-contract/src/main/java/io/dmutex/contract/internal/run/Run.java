package io.dmutex.contract.internal.run;

import io.dmutex.contract.Exemption;
import io.dmutex.contract.Harness;
import io.dmutex.testkit.internal.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.opentest4j.TestAbortedException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One pass of some cases over one backend. Most cases sleep through leases, so they overlap. */
public final class Run implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Run.class);
  private static final Duration CASE_TIMEOUT = Waiting.MAX_WAIT.multipliedBy(3);
  private static final Duration STAGGER = Duration.ofMillis(40);
  private static final int MAX_SHARED_CASES = 12;

  private final Harness harness;
  private final Map<CaseMethod, CompletableFuture<Boolean>> results = new LinkedHashMap<>();
  private final CompletableFuture<Boolean> finished = new CompletableFuture<>();

  private Run(List<CaseMethod> cases, Harness harness) {
    this.harness = harness;
    cases.forEach(each -> results.put(each, new CompletableFuture<>()));
  }

  /** Starts the cases in the background. The run owns the harness. */
  public static Run start(List<CaseMethod> cases, Harness harness) {
    Run run = new Run(cases, harness);
    Threads.start("contract", run::runAll);
    return run;
  }

  /** Returns the cases. */
  public List<CaseMethod> cases() {
    return List.copyOf(results.keySet());
  }

  /** Waits for a case to end, and throws if it failed or was skipped. */
  public void await(CaseMethod each) throws InterruptedException {
    try {
      result(each).get();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof TestAbortedException skipped) {
        throw new TestAbortedException(each.name() + ": " + skipped.getMessage());
      }
      // Reports number dynamic tests, so the message has to name the case.
      throw new AssertionError(each.name() + ": " + e.getCause(), e.getCause());
    }
  }

  /** Waits until every case has ended and the harness is closed. */
  @Override
  public void close() {
    finished.join();
  }

  private void runAll() {
    try (harness;
        SiteClients shared = new SiteClients(harness, null)) {
      shared.open();
      runTogether(shared, casesOf(Setup.FAULTS, Setup.OWN_CLIENT, Setup.SHARED), () -> {});
      for (CaseMethod each : casesOf(Setup.ALONE)) {
        runTogether(shared, List.of(each), () -> {});
      }
      runTogether(shared, casesOf(Setup.RESTART), harness::restart);
      runTogether(shared, casesOf(Setup.RESTART_EMPTY), harness::restartEmpty);
    } catch (Throwable failure) {
      results.values().forEach(result -> result.completeExceptionally(failure));
      finished.completeExceptionally(failure);
    }
    finished.complete(true);
  }

  private void runTogether(SiteClients shared, List<CaseMethod> cases, Runnable restartServers)
      throws InterruptedException {
    SharedRestart restart = new SharedRestart(restartServers, cases.size());
    Semaphore sharedPermits = new Semaphore(MAX_SHARED_CASES);
    List<Thread> threads = new ArrayList<>();
    for (CaseMethod each : cases) {
      Semaphore permits = each.setup() == Setup.SHARED ? sharedPermits : new Semaphore(1);
      threads.add(Threads.start(each.name(), () -> runOne(each, shared, restart, permits)));
      if (each.setup() == Setup.FAULTS || each.setup() == Setup.OWN_CLIENT) {
        Threads.sleep(STAGGER);
      }
    }
    long deadline = System.nanoTime() + CASE_TIMEOUT.toNanos();
    for (int i = 0; i < cases.size(); i++) {
      Thread thread = threads.get(i);
      TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
      if (thread.isAlive()) {
        TimeoutException stuck = new TimeoutException("Still here after " + CASE_TIMEOUT);
        stuck.setStackTrace(thread.getStackTrace());
        result(cases.get(i)).completeExceptionally(stuck);
        thread.interrupt();
      }
    }
  }

  private void runOne(
      CaseMethod each, SiteClients shared, SharedRestart restart, Semaphore permits) {
    permits.acquireUninterruptibly();
    long start = System.nanoTime();
    try {
      try (CaseContext context = new CaseContext(harness, shared, restart)) {
        for (Exemption exemption : each.unless()) {
          if (harness.exemptions().contains(exemption)) {
            throw new TestAbortedException("Exempt: " + exemption);
          }
        }
        context.open(each.setup());
        each.run(context);
      }
      result(each).complete(true);
    } catch (Throwable failure) {
      result(each).completeExceptionally(failure);
    } finally {
      permits.release();
      LOG.info("{} took {} ms", each.name(), Waiting.since(start).toMillis());
    }
  }

  private List<CaseMethod> casesOf(Setup... setups) {
    List<CaseMethod> cases = new ArrayList<>();
    for (Setup setup : setups) {
      results.keySet().stream().filter(each -> each.setup() == setup).forEach(cases::add);
    }
    return cases;
  }

  private CompletableFuture<Boolean> result(CaseMethod each) {
    return Objects.requireNonNull(results.get(each));
  }
}
