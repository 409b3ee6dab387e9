package io.dmutex.spring;

import static io.dmutex.spring.Application.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import jakarta.annotation.PostConstruct;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class SelfCallTest {
  /** Marks a bean that must not start, with the caller that the message names. */
  @Retention(RetentionPolicy.RUNTIME)
  @interface Blames {
    String value();
  }

  public record Order(String id, String customer) {}

  static class Orders {
    @WithMutex("order:#{#id}")
    public void pay(long cents, String id) {}
  }

  @Blames("Direct.checkOut")
  static class Direct extends Orders {
    public void checkOut(String id) {
      pay(1, id);
    }
  }

  @Blames("AmidOtherCode.checkOut")
  static class AmidOtherCode extends Orders {
    long[] totals = {0};
    double rate;

    public synchronized void checkOut(List<String> ids, Orders other) {
      for (String id : ids) {
        try {
          other.pay(0, id);
        } catch (RuntimeException e) {
          Orders chosen = this;
          (id.isEmpty() ? chosen : other)
              .pay(
                  totals[0]++ + (long) (rate *= 2.5),
                  switch (id.length()) {
                    case 0 -> "none";
                    case 1, 2 -> id + rate;
                    default -> new StringBuilder(id).reverse().toString();
                  });
        }
      }
    }
  }

  @Blames("ThroughAHelper.checkOut")
  static class ThroughAHelper extends Orders {
    public void checkOut(String id) {
      help(this, id);
    }

    private static void help(Orders orders, String id) {
      orders.pay(1, id);
    }
  }

  @Blames("InALambda.checkOut")
  static class InALambda extends Orders {
    public void checkOut(List<String> ids) {
      ids.forEach(id -> pay(1, id));
    }
  }

  @Blames("ByReference.checkOut")
  static class ByReference extends Orders {
    public BiConsumer<Long, String> checkOut() {
      return this::pay;
    }
  }

  @Blames("InAnInnerClass.checkOut")
  static class InAnInnerClass extends Orders {
    public Runnable checkOut(String id) {
      return new Runnable() {
        @Override
        public void run() {
          pay(1, id);
        }
      };
    }
  }

  @Blames("BySuper.checkOut")
  static class BySuper extends Orders {
    public void checkOut(String id) {
      super.pay(1, id);
    }
  }

  @Blames("the constructor of")
  static class InAConstructor extends Orders {
    final Runnable later = () -> pay(1, "a");
  }

  @Blames("InAPrivateCallback.start")
  static class InAPrivateCallback extends Orders {
    @PostConstruct
    @SuppressWarnings("UnusedMethod")
    private void start() {
      pay(1, "a");
    }
  }

  interface Template<T> {
    void pay(T id);

    default void checkOut(T id) {
      pay(id);
    }
  }

  @Blames("Template.checkOut")
  static class FromAnInheritedMethod implements Template<String> {
    @WithMutex("order:#{#id}")
    @Override
    public void pay(String id) {}
  }

  @Blames("UnderAnotherLock.checkOut")
  static class UnderAnotherLock extends Orders {
    @WithMutex("cart:#{#id}")
    public void checkOut(String id) {
      pay(1, id);
    }
  }

  @Blames("WithAnotherArgument.checkOut")
  static class WithAnotherArgument extends Orders {
    @WithMutex("order:#{#id}")
    public void checkOut(String id, String other) {
      pay(1, other);
    }
  }

  @Blames("WithAnotherProperty.checkOut")
  static class WithAnotherProperty extends Orders {
    @WithMutex("order:#{#order.id}")
    public void checkOut(Order order) {
      pay(1, order.customer());
    }
  }

  @Blames("WithAChangedArgument.checkOut")
  static class WithAChangedArgument extends Orders {
    @WithMutex("order:#{#id}")
    public void checkOut(String id) {
      while (!id.isEmpty()) {
        pay(1, id);
        id = id.substring(1);
      }
    }
  }

  static class AsyncOrders {
    @WithMutex("order:#{#id}")
    public CompletableFuture<String> pay(String id) {
      return new CompletableFuture<>();
    }
  }

  @Blames("ReturningBeforeTheWorkEnds.checkOut")
  static class ReturningBeforeTheWorkEnds extends AsyncOrders {
    @WithMutex("order:#{#id}")
    public void checkOut(String id) {
      pay(id).thenRun(() -> {});
    }
  }

  static class ReturningTheWork extends AsyncOrders {
    @WithMutex("order:#{#id}")
    public CompletableFuture<String> checkOut(String id) {
      return pay(id);
    }
  }

  static class UnderTheSameLock extends Orders {
    @WithMutex({"cart", "order:#{#order}"})
    public void checkOut(List<Long> amounts, String order) {
      pay(1, order);
      amounts.forEach(cents -> help(order, cents));
      report();
    }

    @WithMutex("order:#{#p0.id}")
    public void checkOut(Order order) {
      pay(1, order.id());
    }

    @WithMutex("cart")
    public void report() {}

    @WithMutex("customer:#{#number}")
    public void greet(long number) {
      bill(number);
    }

    @WithMutex("customer:#{#number}")
    public void bill(Long number) {}

    @Override
    public void pay(long cents, String id) {
      super.pay(cents, id);
    }

    private void help(String id, long cents) {
      pay(cents, id);
    }
  }

  static class ThroughItsProxy extends Orders implements Consumer<String> {
    ThroughItsProxy self;

    public void checkOut(String id, Orders other) {
      self.pay(hashCode(), id);
      other.pay(1, toString());
      proxy().accept(id);
    }

    @WithMutex("generic")
    @Override
    public void accept(String id) {}

    private ThroughItsProxy proxy() {
      return self;
    }
  }

  @Blames("FromAReader.show")
  static class FromAReader extends Orders {
    @WithMutex(value = "order:#{#id}", shared = true)
    public void show(String id) {
      pay(1, id);
    }
  }

  @Blames("WithMorePermits.retry")
  static class WithMorePermits {
    @WithMutex(value = "partner", permits = "2")
    public void pay() {}

    @WithMutex(value = "partner", permits = "3")
    public void retry() {
      pay();
    }
  }

  @Blames("OutsideATerm.start")
  static class OutsideATerm {
    @WhileLeader("payer")
    public void pay() {}

    public void start() {
      pay();
    }
  }

  static class IntoAWiderForm {
    @WithMutex(value = "index", shared = true)
    public void read() {}

    @WithMutex("index")
    public void write() {
      read();
    }

    @WhileLeader("index")
    public void lead() {
      write();
    }
  }

  interface Repository {
    @WithMutex("order:#{#id}")
    void pay(String id);

    default void checkOut(String id) {
      pay(id);
    }
  }

  final ApplicationContextRunner runner =
      Application.runner().withPropertyValues("dmutex.uri=memory://self");

  static Stream<Class<?>> mistakes() {
    return Arrays.stream(SelfCallTest.class.getDeclaredClasses())
        .filter(type -> type.isAnnotationPresent(Blames.class));
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void failsTheStartAndNamesBothMethods(Class<?> bean) {
    assertThat(failureOf(runner.withBean(bean)))
        .contains(bean.getName() + ".pay", bean.getAnnotation(Blames.class).value());
  }

  @Test
  void aCallerThatHasTheLockOrUsesTheProxyIsFine() {
    runner
        .withBean(UnderTheSameLock.class)
        .withBean(ReturningTheWork.class)
        .withBean(IntoAWiderForm.class)
        .withBean(ThroughItsProxy.class)
        .run(context -> assertThat(context).hasNotFailed());
  }

  @Test
  void aRepositorysDefaultMethodIsCheckedToo() {
    Repository repository =
        (Repository)
            new ProxyFactory(Repository.class, (MethodInterceptor) call -> null).getProxy();
    assertThat(failureOf(runner.withBean(Repository.class, () -> repository)))
        .contains("Repository.pay", "Repository.checkOut");
  }
}
