package io.dmutex.examples.printer.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.examples.printer.Document;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SpoolTest {
  private static final Document CUT = new Document("A-1");
  private static final List<String> START = CUT.lines().subList(0, 2);
  private static final List<String> REST = CUT.lines().subList(2, 5);
  private static final List<String> OTHER = new Document("B-1").lines();

  @Test
  void onlyAnInterruptedPageMayStopShort() {
    assertThat(spool(START, OTHER, List.of()).garbled(Set.of(CUT))).isZero();
    assertThat(spool(START, OTHER, List.of()).garbled(Set.of())).isOne();
  }

  @Test
  void aStaleHoldersLateLinesGarbleItsPage() {
    assertThat(spool(START, OTHER, REST).garbled(Set.of(CUT))).isOne();
  }

  private static Spool spool(List<String> first, List<String> second, List<String> third) {
    return new Spool(Stream.of(first, second, third).flatMap(List::stream).toList());
  }
}
