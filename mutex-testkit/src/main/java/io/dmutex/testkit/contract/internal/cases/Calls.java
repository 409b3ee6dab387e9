package io.dmutex.testkit.contract.internal.cases;

import static io.dmutex.testkit.contract.internal.run.Waiting.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexLostException;
import io.dmutex.MutexTimeoutException;
import io.dmutex.testkit.contract.internal.run.Case;
import io.dmutex.testkit.contract.internal.run.Scene;
import java.io.IOException;
import java.time.Duration;

/** The rules of {@link Mutex#call}. */
final class Calls {
  private Calls() {}

  @Case
  static void theBodyRunsUnderTheLockAndItsResultIsReturned(Scene s) throws Exception {
    boolean free = s.a().mutex(s.name()).call(PATIENCE, hold -> s.isFree(s.name()));
    assertThat(free).isFalse();
    s.assertFree(s.name());
  }

  @Case
  static void theBodysExceptionIsThrownAndTheLockReleased(Scene s) {
    IOException jam = new IOException("paper jam");
    assertThatThrownBy(
            () ->
                s.a()
                    .mutex(s.name())
                    .call(
                        PATIENCE,
                        hold -> {
                          throw jam;
                        }))
        .isSameAs(jam)
        .hasNoSuppressedExceptions();
    s.assertFree(s.name());
  }

  @Case
  static void theBodyDoesNotRunWithoutTheLock(Scene s) throws Exception {
    s.hold(s.b());
    assertThatThrownBy(
            () ->
                s.a()
                    .mutex(s.name())
                    .call(
                        Duration.ZERO,
                        hold -> {
                          throw new AssertionError("The body ran");
                        }))
        .isInstanceOf(MutexTimeoutException.class);
  }

  @Case
  static void aLossDuringTheBodyIsThrown(Scene s) {
    assertThatThrownBy(
            () ->
                s.a()
                    .mutex(s.name())
                    .call(
                        PATIENCE,
                        hold -> {
                          Losses.inflict(s, s.name(), hold);
                          return "done";
                        }))
        .isInstanceOf(MutexLostException.class);
  }

  @Case
  static void aLossIsAddedToTheBodysOwnException(Scene s) {
    IOException jam = new IOException("paper jam");
    assertThatThrownBy(
            () ->
                s.a()
                    .mutex(s.name())
                    .call(
                        PATIENCE,
                        hold -> {
                          Losses.inflict(s, s.name(), hold);
                          throw jam;
                        }))
        .isSameAs(jam);
    assertThat(jam.getSuppressed()).singleElement().isInstanceOf(MutexLostException.class);
  }

  @Case
  static void aNestedCallOnTheSameNameFailsAtOnce(Scene s) throws Exception {
    s.a()
        .mutex(s.name())
        .call(
            PATIENCE,
            outer -> {
              assertThatIllegalStateException()
                  .isThrownBy(() -> s.a().mutex(s.name()).call(PATIENCE, Hold::id));
              outer.ensureValid();
              return s.a().mutex(s.name("other")).call(PATIENCE, Hold::id);
            });
    assertThat(s.a().mutex(s.name()).call(PATIENCE, Hold::isValid)).isTrue();
  }
}
