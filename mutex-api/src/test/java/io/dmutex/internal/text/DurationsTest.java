package io.dmutex.internal.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.time.Duration;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
  @ParameterizedTest
  @CsvSource({
    "500ms, PT0.5S",
    "10s, PT10S",
    "' 10 S ', PT10S",
    "1.5m, PT1M30S",
    ".5s, PT0.5S",
    "1h 30m, PT1H30M",
    "1m30s, PT1M30S",
    "2 Minutes, PT2M",
    "1d, PT24H",
    "PT10S, PT10S",
    "pt1.5s, PT1.5S"
  })
  void readsWhatPeopleType(String text, Duration expected) {
    assertThat(Durations.parse("lease", text)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " ", "10", "1m30", "s", "-1s", "1,5s", "1.s", "10x", "P1Y", "1e3s"})
  void refusesTheRestAndShowsTheForm(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Durations.parse("lease", text))
        .withMessageStartingWith("lease must be a duration with a unit");
  }

  @Test
  void refusesWhatWouldOverflow() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Durations.parse("lease", "9999999999999d"))
        .withMessage("lease is too long a time");
  }

  @Property(seed = "1")
  void readsBackWhatItWrites(@ForAll @LongRange(min = 0) long nanos) {
    Duration duration = Duration.ofNanos(nanos);
    assertThat(Durations.parse("lease", Durations.format(duration))).isEqualTo(duration);
  }

  @Property(seed = "2")
  void anyTextIsReadOrRefusedByName(
      @ForAll @Chars({'0', '9', '.', ' ', '-', 'p', 't', 'm', 's', 'd'}) @StringLength(max = 8)
          String text) {
    Throwable failure = catchThrowable(() -> Durations.parse("lease", text));
    if (failure != null) {
      assertThat(failure)
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining("lease");
    }
  }
}
