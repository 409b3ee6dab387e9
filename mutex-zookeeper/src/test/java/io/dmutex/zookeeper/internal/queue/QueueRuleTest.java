package io.dmutex.zookeeper.internal.queue;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.spi.Holder;
import io.dmutex.spi.Limits;
import io.dmutex.spi.LockRequest;
import io.dmutex.zookeeper.internal.format.NodeName;
import io.dmutex.zookeeper.internal.queue.QueueRule.Decision;
import io.dmutex.zookeeper.internal.queue.QueueRule.Verdict;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QueueRuleTest {
  private static final int SEEDS = 5_000;
  private static final int[] LIMITS = {1, 2, 3, 5, Limits.SHARED};

  /**
   * A queue is drawn from its head: W is the waiter, o another client's node, h a node that this
   * client keeps, l one that it is deleting, k such a one that may leave a minimum hold, and m a
   * minimum hold whose node is gone. The limits are a count, or s for shared. The watched nodes are
   * given by their index.
   */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          W      | 1      | MAY_HOLD       |       | false
          Wohl   | 1111   | MAY_HOLD       |       | false
          oW     | 11     | BLOCKED        | 0     | false
          ooWo   | 1111   | BLOCKED        | 1 0   | false
          oooW   | 1111   | BLOCKED        | 2 1   | true
          hW     | 11     | BLOCKED        |       | false
          hlW    | 111    | BLOCKED        |       | false
          lW     | 11     | MAY_HOLD       |       | false
          kW     | 11     | AWAITS_RELEASE |       | false
          klW    | 111    | AWAITS_RELEASE |       | false
          llWo   | 1111   | MAY_HOLD       |       | false
          loW    | 111    | BLOCKED        | 1     | false
          ololW  | 11111  | BLOCKED        | 2 0   | false
          ohoWo  | ssss1  | MAY_HOLD       |       | false
          oooW   | sss1   | BLOCKED        | 2 1 0 | false
          ooooW  | s1ss1  | BLOCKED        | 3 2   | true
          oooooW | 11s1ss | BLOCKED        | 3 1   | true
          ooW    | 333    | MAY_HOLD       |       | false
          ooooW  | 22222  | BLOCKED        | 3 2 1 | true
          olW    | 222    | MAY_HOLD       |       | false
          okW    | 222    | AWAITS_RELEASE |       | false
          ooW    | 244    | BLOCKED        | 1 0   | false
          mW     | 11     | BLOCKED        |       | false
          mW     | ss     | MAY_HOLD       |       | false
          moW    | 222    | BLOCKED        | 1     | false
          """)
  void decidesFromTheNodesAhead(
      String drawn, String limits, Verdict verdict, String watch, boolean more) {
    Queue queue = new Queue();
    List<NodeName> nodes = new ArrayList<>();
    for (int i = 0; i < drawn.length(); i++) {
      int limit = limits.charAt(i) == 's' ? Limits.SHARED : limits.charAt(i) - '0';
      nodes.add(queue.add(drawn.charAt(i), node(i, limit, drawn.charAt(i) == 'k')));
    }
    Set<NodeName> watched =
        watch == null
            ? Set.of()
            : Arrays.stream(watch.split(" "))
                .map(it -> nodes.get(Integer.parseInt(it)))
                .collect(toSet());

    assertThat(queue.decide()).isEqualTo(new Decision(verdict, watched, more));
  }

  @Test
  void curatorsNodesAreExclusiveAndCountByTheirSequenceNumbers() {
    Queue queue = new Queue();
    NodeName ahead = queue.add('o', new NodeName("_c_zzz-lock-0000000004"));
    queue.add('W', node(5, Limits.SHARED));
    queue.add('o', new NodeName("_c_000-lock-0000000006"));

    assertThat(queue.decide()).isEqualTo(new Decision(Verdict.BLOCKED, Set.of(ahead), false));
  }

  @Test
  void aWaiterHoldsExactlyIfNoLimitIsPassedAndAdminAgrees() {
    forRandomQueues(
        queue -> {
          boolean fits = fits(queue.waiter, queue.ahead());
          List<NodeName> staying = queue.ahead();
          staying.removeIf(node -> queue.leaving.contains(node) && !node.hasMinHold());
          boolean mayHold = fits(queue.waiter, staying);
          staying.removeAll(queue.leaving);
          Verdict otherwise =
              fits(queue.waiter, staying) ? Verdict.AWAITS_RELEASE : Verdict.BLOCKED;
          assertThat(queue.decide().verdict()).isEqualTo(mayHold ? Verdict.MAY_HOLD : otherwise);

          NavigableSet<NodeName> all = new TreeSet<>(queue.own);
          all.addAll(queue.others);
          assertThat(QueueRule.holders(all, queue.minHolds).contains(queue.waiter)).isEqualTo(fits);
        });
  }

  @Test
  void aWaiterMissesNoGrantWhenAllThatItDoesNotWatchGoes() {
    forRandomQueues(
        queue -> {
          Decision decision = queue.decide();
          if (decision.verdict() == Verdict.BLOCKED) {
            queue.minHolds.removeAll(queue.leaving);
            queue.own.removeAll(queue.leaving);
            queue.minHolds.removeIf(
                node -> queue.others.contains(node) && !decision.watch().contains(node));
            queue.others.retainAll(decision.watch());
            assertThat(fits(queue.waiter, queue.ahead())).isFalse();
          }
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 5})
  void inALongQueueNoNodeHasMoreWatchersThanTheLimitAndOne(int limit) {
    List<NodeName> nodes = IntStream.range(0, 60).mapToObj(i -> node(i, limit)).toList();
    List<NodeName> watches = new ArrayList<>();
    for (NodeName waiter : nodes) {
      Queue queue = new Queue();
      nodes.forEach(node -> queue.add(node.equals(waiter) ? 'W' : 'o', node));
      watches.addAll(queue.decide().watch());
    }

    assertThat(nodes).allMatch(node -> watches.stream().filter(node::equals).count() <= limit + 1);
    assertThat(watches)
        .as("those of the oldest holder")
        .filteredOn(nodes.get(0)::equals)
        .hasSize(2);
  }

  @Test
  void aWriterWatchesOnlyTwoOfALongRowOfReaders() {
    Queue queue = new Queue();
    IntStream.range(0, 17).forEach(i -> queue.add('o', node(i, Limits.SHARED)));
    queue.add('W', node(17, Limits.EXCLUSIVE));

    assertThat(queue.decide().watch()).hasSize(2);
  }

  /** The rule as the manual words it. */
  private static boolean fits(NodeName waiter, Collection<NodeName> ahead) {
    return ahead.size() < waiter.limit()
        && ahead.stream().allMatch(it -> ahead.size() < it.limit());
  }

  private static void forRandomQueues(Consumer<Queue> property) {
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(seed * 0x9E3779B97F4A7C15L);
      int usual = LIMITS[random.nextInt(LIMITS.length)];
      int ahead = random.nextInt(9);
      Queue queue = new Queue();
      for (int i = 0; i < ahead + 3; i++) {
        int limit = random.nextInt(4) > 0 ? usual : LIMITS[random.nextInt(LIMITS.length)];
        String kinds = i < ahead ? "oooohlm" : i == ahead ? "W" : "oh";
        NodeName node = node(i, limit, random.nextInt(3) == 0);
        queue.add(kinds.charAt(random.nextInt(kinds.length())), node);
        if (node.hasMinHold() && random.nextBoolean()) {
          queue.minHolds.add(node);
        }
      }
      try {
        property.accept(queue);
      } catch (AssertionError e) {
        throw new AssertionError("seed " + seed, e);
      }
    }
  }

  private static NodeName node(int sequence, int limit) {
    return node(sequence, limit, false);
  }

  /** The ids fall as the numbers rise, so that an order by whole names would be wrong. */
  private static NodeName node(int sequence, int limit, boolean hasMinHold) {
    LockRequest request =
        new LockRequest(
            "a",
            "id" + (999 - sequence),
            new Holder("h", 1, ""),
            true,
            0,
            limit,
            hasMinHold ? 1 : 0);
    return new NodeName(NodeName.prefixFor(request) + "%010d".formatted(sequence));
  }

  private static final class Queue {
    final NavigableSet<NodeName> own = new TreeSet<>();
    final NavigableSet<NodeName> others = new TreeSet<>();
    final Set<NodeName> leaving = new HashSet<>();
    final Set<NodeName> minHolds = new HashSet<>();
    NodeName waiter;

    NodeName add(char kind, NodeName node) {
      (kind == 'o' ? others : kind == 'm' ? minHolds : own).add(node);
      if (kind == 'l' || kind == 'k') {
        leaving.add(node);
      } else if (kind == 'W') {
        waiter = node;
      }
      return node;
    }

    List<NodeName> ahead() {
      NavigableSet<NodeName> all = new TreeSet<>(own);
      all.addAll(others);
      all.addAll(minHolds);
      return new ArrayList<>(all.headSet(waiter));
    }

    Decision decide() {
      return QueueRule.decide(waiter, own, leaving::contains, others, minHolds);
    }
  }
}
