package io.dmutex.zookeeper.internal.queue;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.zookeeper.internal.format.NodeName;
import io.dmutex.zookeeper.internal.queue.QueueRule.Decision;
import io.dmutex.zookeeper.internal.queue.QueueRule.Verdict;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueueRuleTest {
  /**
   * A queue is drawn from its head: W is the waiter, o another client's node, h a node that this
   * client keeps, and l one that it is deleting. The watched nodes are given by their index.
   */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          W     | MAY_HOLD       |     | false
          Wohl  | MAY_HOLD       |     | false
          oW    | BLOCKED        | 0   | false
          ooWo  | BLOCKED        | 1 0 | false
          oooW  | BLOCKED        | 2 1 | true
          hW    | BLOCKED        |     | false
          hlW   | BLOCKED        |     | false
          lW    | AWAITS_RELEASE |     | false
          llWo  | AWAITS_RELEASE |     | false
          loW   | BLOCKED        | 1   | false
          ololW | BLOCKED        | 2 0 | false
          """)
  void decidesFromTheNodesAhead(String queue, Verdict verdict, String watch, boolean more) {
    NavigableSet<NodeName> own = new TreeSet<>();
    NavigableSet<NodeName> others = new TreeSet<>();
    Set<NodeName> leaving = new HashSet<>();
    for (int i = 0; i < queue.length(); i++) {
      (queue.charAt(i) == 'o' ? others : own).add(node(i));
      if (queue.charAt(i) == 'l') {
        leaving.add(node(i));
      }
    }
    List<NodeName> watched =
        watch == null
            ? List.of()
            : Arrays.stream(watch.split(" ")).map(it -> node(Integer.parseInt(it))).toList();

    assertThat(QueueRule.decide(node(queue.indexOf('W')), own, leaving::contains, others))
        .isEqualTo(new Decision(verdict, watched, more));
  }

  @Test
  void curatorsNodesCountByTheirSequenceNumbers() {
    NodeName ahead = new NodeName("_c_zzz-lock-0000000004");
    NodeName behind = new NodeName("_c_000-lock-0000000006");
    NavigableSet<NodeName> own = new TreeSet<>(Set.of(node(5)));

    assertThat(QueueRule.decide(node(5), own, it -> false, new TreeSet<>(Set.of(ahead, behind))))
        .isEqualTo(new Decision(Verdict.BLOCKED, List.of(ahead), false));
  }

  /** The ids fall as the numbers rise, so that an order by whole names would be wrong. */
  private static NodeName node(int sequence) {
    return new NodeName(NodeName.prefixFor("id" + (9 - sequence)) + "%010d".formatted(sequence));
  }
}
