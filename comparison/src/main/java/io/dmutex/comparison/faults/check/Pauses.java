package io.dmutex.comparison.faults.check;

import io.dmutex.comparison.faults.history.Event.Frozen;
import io.dmutex.comparison.faults.history.Event.Paused;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/** When processes did not run. That extends time limits, and never excuses a second holder. */
final class Pauses {
  private record Span(long from, long to, String process, boolean scheduled) {}

  private final List<Span> spans = new ArrayList<>();

  Pauses(List<Paused> noticed, List<Frozen> freezes) {
    for (Paused pause : noticed) {
      boolean scheduled = freezes.stream().anyMatch(freeze -> caused(freeze, pause));
      spans.add(new Span(pause.from(), pause.at(), pause.process(), scheduled));
    }
    freezes.forEach(
        freeze -> spans.add(new Span(freeze.from(), freeze.at(), freeze.worker(), true)));
    spans.sort(Comparator.comparingLong(Span::from));
  }

  /** Returns for how much of a stretch one worker did not run, for whatever reason. */
  long of(String worker, long from, long to) {
    return covered(span -> span.process().equals(worker), from, to);
  }

  /** Returns for how much of a stretch the machine kept any of the run's JVMs from running. */
  long ofMachine(long from, long to) {
    return covered(span -> !span.scheduled(), from, to);
  }

  private long covered(Predicate<Span> counts, long from, long to) {
    long total = 0;
    long reached = from;
    for (Span span : spans) {
      long begin = Math.max(reached, span.from());
      long end = Math.min(to, span.to());
      if (begin < end && counts.test(span)) {
        total += end - begin;
        reached = end;
      }
    }
    return total;
  }

  private static boolean caused(Frozen freeze, Paused pause) {
    return freeze.worker().equals(pause.process())
        && freeze.from() < pause.at()
        && pause.from() < freeze.at();
  }
}
