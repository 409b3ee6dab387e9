package io.dmutex.contract;

import io.dmutex.contract.internal.cases.Topics;
import io.dmutex.contract.internal.run.Run;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * The promises and the API's rules, as tests that every backend runs. Extend it and supply a {@link
 * Harness}.
 *
 * <p>The cases run side by side on threads of their own, so JUnit needs no configuration. The
 * system property {@code dmutex.contract} holds a regular expression that selects cases by name.
 */
public abstract class MutexContract {
  /** For subclasses. */
  protected MutexContract() {}

  /** Starts the backend. It is called once, and the result is closed after the last case. */
  protected abstract Harness startHarness() throws Exception;

  /** Called by JUnit. */
  @TestFactory
  protected final Stream<DynamicTest> contract() throws Exception {
    String selection = System.getProperty("dmutex.contract", "");
    Run run = Run.start(Topics.select(selection), startHarness());
    return run.cases().stream()
        .map(each -> DynamicTest.dynamicTest(each.name(), each.source(), () -> run.await(each)))
        .onClose(run::close);
  }
}
