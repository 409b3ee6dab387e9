package io.dmutex.spring;

import static io.dmutex.spring.Application.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import io.dmutex.Hold;
import io.dmutex.MutexLostException;
import io.dmutex.MutexTimeoutException;
import io.dmutex.MutexUnavailableException;
import io.dmutex.testkit.proxy.Ports;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class WithMutexTest {
  public record Order(String id, Map<String, String> headers, List<Order> parts) {}

  @Retention(RetentionPolicy.RUNTIME)
  @WithMutex("composed")
  @interface Exclusive {}

  interface Shipping<T> {
    @WithMutex("ship:#{#parcel}")
    T ship(T parcel, Runnable body);
  }

  static class Shop implements Shipping<String> {
    @WithMutex(value = "stock:#{#item}", maxWait = "50ms")
    public <T> T stock(Object item, Callable<T> body) throws Exception {
      return body.call();
    }

    @WithMutex({"account:#{#from}", "account:#{#p1}"})
    public void transfer(int from, int to, Runnable body) {
      body.run();
    }

    @WithMutex({
      "${shop.name:main}:#{#order.id.toLowerCase()}",
      "#{'tenant:' + #order.headers[tenant]}",
      "part:#{#order.parts.![id]}",
      "#{T(java.lang.Math).max(1, 2)}:#{@environment.getProperty('nothing', 'x')}"
    })
    public void order(Order order, Runnable body) {
      body.run();
    }

    @WithMutex(value = "job", skipIfBusy = true)
    public Optional<String> job(Supplier<String> body) {
      return Optional.of(body.get());
    }

    @WithMutex(value = "report", skipIfBusy = true, minHold = "1s")
    public String report() {
      return "ran";
    }

    @WithMutex(value = "hung", maxHold = "50ms")
    public void hang(Runnable body) {
      body.run();
    }

    @Exclusive
    public void composed(Runnable body) {
      body.run();
    }

    @Override
    public String ship(String renamed, Runnable body) {
      body.run();
      return renamed;
    }
  }

  @AutoClose final Application app = new Application(Shop.class);
  final Shop shop = app.bean(Shop.class);

  @Test
  void holdsTheLockForTheBodyAndGivesItTheHold() throws Exception {
    Hold hold =
        shop.stock(
            "a",
            () -> {
              assertThat(CurrentHold.get().fencingToken())
                  .isEqualTo(app.inspect("stock:a").token());
              assertThat(CurrentHold.get().id()).isEqualTo(app.inspect("stock:a").holdId());
              assertThat(app.inspect("stock:a").label()).isEqualTo("WithMutexTest.Shop.stock");
              assertThatThrownBy(CurrentHold.get()::close).hasMessageContaining("by @WithMutex");
              return CurrentHold.get();
            });
    assertThat(hold.isValid()).isFalse();
    assertThat(app.held()).isEmpty();
  }

  @Test
  void timesOutWithoutRunning() throws Exception {
    app.rival.mutex("stock:a").acquire();
    assertThatThrownBy(() -> shop.stock("a", () -> fail("ran")))
        .isInstanceOf(MutexTimeoutException.class);
  }

  @Test
  void passesTheBodysExceptionOnAndReleases() {
    IOException own = new IOException();
    assertThatThrownBy(
            () ->
                shop.stock(
                    "a",
                    () -> {
                      throw own;
                    }))
        .isSameAs(own);
    assertThat(app.held()).isEmpty();
  }

  @Test
  void reportsALoss() {
    assertThatThrownBy(() -> shop.hang(() -> eventually(() -> app.held().isEmpty())))
        .isInstanceOf(MutexLostException.class)
        .hasMessageContaining("maximum hold");
    IOException own = new IOException();
    assertThatThrownBy(
            () ->
                shop.stock(
                    "a",
                    () -> {
                      app.breakHold("stock:a");
                      throw own;
                    }))
        .isSameAs(own);
    assertThat(own.getSuppressed()).hasOnlyElementsOfType(MutexLostException.class).hasSize(1);
  }

  @Test
  void takesSeveralNames() throws Exception {
    shop.transfer(
        2,
        1,
        () -> {
          assertThat(app.held()).containsExactly("account:1", "account:2");
          assertThat(CurrentHold.get().fencingToken("account:2"))
              .isEqualTo(app.inspect("account:2").token());
        });
    shop.transfer(1, 1, () -> assertThat(app.held()).containsExactly("account:1"));
    assertThat(shop.stock(List.of("b", "a"), app::held)).containsExactly("stock:a", "stock:b");
    assertThat(shop.stock(new int[] {1, 2}, app::held)).containsExactly("stock:1", "stock:2");
    assertThat(shop.stock(Optional.of("a"), app::held)).containsExactly("stock:a");
  }

  @Test
  void expressionsSeePropertiesBeansAndTypes() {
    List<Order> parts = List.of(new Order("p", Map.of(), List.of()));
    shop.order(
        new Order("A", Map.of("tenant", "t"), parts),
        () -> assertThat(app.held()).containsExactly("2:x", "main:a", "part:p", "tenant:t"));
    assertThatThrownBy(() -> shop.order(new Order("A", Map.of(), parts), () -> fail("ran")))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("is null");
  }

  @Test
  void argumentsStayText() throws Exception {
    for (String text : List.of("#{1+1}", "${user.name}", "#item", "' + 'x", " a,b ")) {
      assertThat(shop.stock(text, app::held)).containsExactly("stock:" + text);
    }
  }

  @Test
  void refusesAValueThatNamesNothing() {
    for (Object value :
        Arrays.asList(
            null,
            "",
            List.of(),
            List.of(""),
            Arrays.asList("a", null),
            Optional.empty(),
            new Object(),
            new byte[] {1},
            "x".repeat(600))) {
      assertThatThrownBy(() -> shop.stock(value, () -> fail("ran")))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining("Shop.stock has no lock name");
    }
  }

  @Test
  void skipsOnlyWhenTheLockItselfIsBusy() throws Exception {
    try (Hold other = app.rival.mutex("job").acquire()) {
      assertThat(shop.job(() -> fail("ran"))).isEmpty();
    }
    assertThat(shop.job(() -> "ran")).contains("ran");
    assertThatThrownBy(
            () ->
                shop.job(
                    () -> {
                      throw new MutexTimeoutException("another lock");
                    }))
        .isInstanceOf(MutexTimeoutException.class);
  }

  @Test
  void anOutageIsNoSkip() {
    String nobody = "redis://127.0.0.1:" + Ports.free() + "?timeout=200ms";
    try (Application cutOff = new Application(nobody, Shop.class)) {
      assertThatThrownBy(() -> cutOff.bean(Shop.class).job(() -> fail("ran")))
          .isInstanceOf(MutexUnavailableException.class);
    }
  }

  @Test
  void keepsTheLockForTheMinimumHold() throws Exception {
    long start = System.nanoTime();
    assertThat(shop.report()).isEqualTo("ran");
    app.rival.mutex("report").acquire();
    assertThat(System.nanoTime() - start).isGreaterThanOrEqualTo(1_000_000_000L);
    assertThat(shop.report()).isNull();
  }

  @Test
  void aNestedCallFindsTheHoldOfAnEnclosingOne() throws Exception {
    Hold outer = shop.stock("a", () -> shop.stock("b", () -> CurrentHold.get("stock:a")));
    assertThat(outer.toString()).contains("stock:a");
  }

  @Test
  void askingForAHoldThatWasNotTakenFails() {
    assertThatThrownBy(CurrentHold::get).hasMessageContaining("No @WithMutex method");
    assertThatThrownBy(() -> shop.stock("b", () -> CurrentHold.get("stock:a")))
        .hasMessageContaining("stock:a");
  }

  @Test
  void anInterruptStaysVisible() {
    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> shop.composed(() -> fail("ran")))
        .isInstanceOf(CancellationException.class);
    assertThat(Thread.currentThread().isInterrupted()).isTrue();
    assertThatThrownBy(() -> shop.stock("a", () -> fail("ran")))
        .isInstanceOf(InterruptedException.class);
  }

  @Test
  void findsTheAnnotationOnInterfacesAndInOtherAnnotations() {
    Shipping<String> shipping = shop;
    shipping.ship("x", () -> assertThat(app.held()).containsExactly("ship:x"));
    shop.ship("y", () -> assertThat(app.held()).containsExactly("ship:y"));
    shop.composed(() -> assertThat(app.held()).containsExactly("composed"));
  }
}
