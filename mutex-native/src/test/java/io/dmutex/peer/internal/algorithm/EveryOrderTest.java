package io.dmutex.peer.internal.algorithm;

import static io.dmutex.spi.Limits.EXCLUSIVE;
import static io.dmutex.spi.Limits.SHARED;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Tries every order of requests, deliveries and releases. The table checks exclusion and tokens.
 */
class EveryOrderTest {
  private enum Wish {
    NONE,
    WAITS,
    TRIES,
    GIVES_UP
  }

  @ParameterizedTest
  @EnumSource
  void simultaneousRequestsAllEnterOneAtATime(Scheme scheme) {
    new Search(scheme, table -> assertThat(table.entered).hasSize(3))
        .run(Wish.WAITS, Wish.WAITS, Wish.WAITS);
  }

  @ParameterizedTest
  @EnumSource
  void oneOfTwoSimultaneousTriesEntersAndNeitherWaits(Scheme scheme) {
    new Search(scheme, table -> assertThat(table.entered).isNotEmpty())
        .run(Wish.NONE, Wish.TRIES, Wish.TRIES);
  }

  @ParameterizedTest
  @EnumSource
  void aWithdrawalAtAnyMomentStrandsNobody(Scheme scheme) {
    new Search(scheme, table -> assertThat(table.entered).contains(3L))
        .run(Wish.NONE, Wish.GIVES_UP, Wish.WAITS);
  }

  @ParameterizedTest
  @EnumSource
  void twoSimultaneousTriesForTwoPermitsBothEnter(Scheme scheme) {
    new Search(scheme, table -> assertThat(table.entered).hasSize(2))
        .withLimits(2, 2)
        .run(Wish.TRIES, Wish.TRIES);
  }

  @ParameterizedTest
  @EnumSource
  void aReaderAndAWriterStrandNeitherWhicheverGivesUp(Scheme scheme) {
    new Search(scheme, table -> assertThat(table.entered).contains(2L))
        .withLimits(SHARED, EXCLUSIVE)
        .run(Wish.GIVES_UP, Wish.WAITS);
    new Search(scheme, table -> assertThat(table.entered).contains(2L))
        .withLimits(EXCLUSIVE, SHARED)
        .run(Wish.GIVES_UP, Wish.WAITS);
  }

  /** Member {@code m} makes claim {@code m + 1}. */
  private static final class Search {
    private static final int ASK = -1;
    private static final int END = -2;

    /** A member asks, ends its claim, or takes the next message from a sender. */
    private record Step(int member, int what) {}

    private final Scheme scheme;
    private final Consumer<Table> atTheEnd;
    private final Set<List<String>> seen = new HashSet<>();
    private int[] limits = {EXCLUSIVE, EXCLUSIVE, EXCLUSIVE};
    private Wish[] wishes;
    private int endings;

    Search(Scheme scheme, Consumer<Table> atTheEnd) {
      this.scheme = scheme;
      this.atTheEnd = atTheEnd;
    }

    Search withLimits(int... ofEachMember) {
      limits = ofEachMember;
      return this;
    }

    void run(Wish... ofEachMember) {
      wishes = ofEachMember;
      explore(new ArrayList<>());
      assertThat(endings).isGreaterThan(1);
    }

    private void explore(List<Step> path) {
      // Orders in which each member sees the same lead to the same state.
      String[] histories = new String[wishes.length];
      Arrays.fill(histories, "");
      path.forEach(step -> histories[step.member()] += step.what());
      Table table = new Table(scheme, wishes.length);
      path.forEach(step -> take(step, table));
      if (!seen.add(List.of(histories))) {
        return;
      }
      List<Step> next = possibleSteps(table, path);
      if (next.isEmpty()) {
        endings++;
        checkEnd(table, path);
      }
      for (Step step : next) {
        path.add(step);
        explore(path);
        path.remove(path.size() - 1);
      }
    }

    private void checkEnd(Table table, List<Step> path) {
      for (int member = 0; member < wishes.length; member++) {
        assertThat(table.isOpen(member + 1)).as("%d is stuck after %s", member, path).isFalse();
      }
      atTheEnd.accept(table);
      table.tryOnce(1, 99);
      table.deliverAll();
      assertThat(table.isInside(99)).as("the lock is free after %s", path).isTrue();
    }

    private List<Step> possibleSteps(Table table, List<Step> path) {
      List<Step> steps = new ArrayList<>();
      for (int member = 0; member < wishes.length; member++) {
        if (wishes[member] != Wish.NONE && !path.contains(new Step(member, ASK))) {
          steps.add(new Step(member, ASK));
        }
        boolean mayGiveUp = wishes[member] == Wish.GIVES_UP && table.isOpen(member + 1);
        if (mayGiveUp || table.isInside(member + 1)) {
          steps.add(new Step(member, END));
        }
        for (int from = 0; from < wishes.length; from++) {
          if (table.hasMessage(from, member)) {
            steps.add(new Step(member, from));
          }
        }
      }
      return steps;
    }

    private void take(Step step, Table table) {
      int member = step.member();
      switch (step.what()) {
        case ASK ->
            table.request(
                member,
                new Claim(member + 1, "lock", wishes[member] != Wish.TRIES, limits[member]));
        case END -> table.end(member + 1);
        default -> table.deliver(step.what(), member);
      }
    }
  }
}
