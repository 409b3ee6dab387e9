package io.dmutex.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.dmutex.Hold;
import io.dmutex.MutexLostException;
import io.dmutex.testkit.fake.FakeLocks;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** A test without Spring gives an annotated method its hold. */
class CurrentHoldTest {
  @AutoClose final FakeLocks locks = FakeLocks.create();
  final Orders orders = new Orders();

  static class Orders {
    final List<Long> tokens = new ArrayList<>();

    @WithMutex("order:#{#id}")
    public void pay(String id) {
      CurrentHold.get().ensureValid();
      tokens.add(CurrentHold.get("order:" + id).fencingToken());
    }

    public List<Long> tokens() {
      return tokens;
    }
  }

  @Test
  void theMethodSeesTheGivenHold() throws InterruptedException {
    try (Hold hold = locks.client().mutex("order:7").acquire()) {
      CurrentHold.runWith(hold, () -> orders.pay("7"));
      assertThat(orders.tokens()).containsExactly(hold.fencingToken());
      assertThat(hold.isValid()).isTrue();
    }
  }

  @Test
  void theMethodSeesALoss() throws InterruptedException {
    Hold hold = locks.client().mutex("order:7").acquire();
    locks.lose("order:7");
    assertThatThrownBy(() -> CurrentHold.runWith(hold, () -> orders.pay("7")))
        .isInstanceOf(MutexLostException.class);
  }

  @Test
  void theHoldStandsForItsOwnNamesAndOnlyInside() throws InterruptedException {
    Hold outer = locks.client().mutex("a").acquire();
    Hold inner = locks.client().mutex("b").acquire();
    CurrentHold.runWith(
        outer,
        () -> {
          List<Hold> seen =
              CurrentHold.callWith(inner, b -> List.of(CurrentHold.get(), CurrentHold.get("a")));
          assertThat(seen).containsExactly(inner, outer);
          assertThatIllegalStateException().isThrownBy(() -> CurrentHold.get("b"));
        });
    assertThatThrownBy(
            () ->
                CurrentHold.callWith(
                    outer,
                    a -> {
                      throw new IOException();
                    }))
        .isInstanceOf(IOException.class);
    assertThatIllegalStateException().isThrownBy(CurrentHold::get).withMessageContaining("runWith");
  }

  @Test
  void aProxyInsideStillTakesItsLock() throws InterruptedException {
    Hold stale = locks.client().mutex("order:7").acquire();
    stale.close();
    new ApplicationContextRunner()
        .withConfiguration(AutoConfigurations.of(MutexAutoConfiguration.class))
        .withPropertyValues("dmutex.uri=" + locks.uri())
        .withBean(Orders.class)
        .run(
            context -> {
              Orders proxy = context.getBean(Orders.class);
              CurrentHold.runWith(stale, () -> proxy.pay("7"));
              assertThat(proxy.tokens().get(0)).isGreaterThan(stale.fencingToken());
            });
  }
}
