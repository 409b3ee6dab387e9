package io.dmutex.spring;

import static io.dmutex.spring.Application.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.testkit.proxy.Ports;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.config.BeanDefinitionCustomizer;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.http.ResponseEntity;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.Scheduled;
import reactor.core.publisher.Flux;

@SuppressWarnings({"UnusedMethod", "UnusedVariable"})
class BadAnnotationTest {
  @Retention(RetentionPolicy.RUNTIME)
  @interface Says {
    String value();
  }

  public record Order(String id) {}

  @Says("#itme is not an argument; the variables are: #item")
  static class UnknownVariable {
    @WithMutex("a:#{#itme}")
    public void run(String item) {}
  }

  @Says("write an argument as #item")
  static class BareName {
    @WithMutex("a:#{item}")
    public void run(String item) {}
  }

  @Says("write #{#item}")
  static class NoBraces {
    @WithMutex("a:#item")
    public void run(String item) {}
  }

  @Says("No ending suffix")
  static class Unclosed {
    @WithMutex("a:#{#item")
    public void run(String item) {}
  }

  @Says("Order has no public property 'idd'")
  static class UnknownProperty {
    @WithMutex("#{#order.idd}")
    public void run(Order order) {}
  }

  @Says("String has no public method 'lower'")
  static class UnknownMethod {
    @WithMutex("#{#order.id.lower()}")
    public void run(Order order) {}
  }

  @Says("no bean named 'tenants'")
  static class UnknownBean {
    @WithMutex("#{@tenants.current}")
    public void run() {}
  }

  @Says("com.example.Nothing")
  static class UnknownType {
    @WithMutex("#{T(com.example.Nothing).NAME}")
    public void run() {}
  }

  @Says("'lock.name'")
  static class UnknownPlaceholder {
    @WithMutex("${lock.name}")
    public void run() {}
  }

  @Says("must not be empty")
  static class EmptyName {
    @WithMutex("")
    public void run() {}
  }

  @Says("names no lock")
  static class NoName {
    @WithMutex({})
    public void run() {}
  }

  @Says("maxWait must be a duration with a unit")
  static class BareNumber {
    @WithMutex(value = "a", maxWait = "20")
    public void run() {}
  }

  @Says("maxWait must not be negative")
  static class Negative {
    @WithMutex(value = "a", maxWait = "PT-1S")
    public void run() {}
  }

  @Says("must not be longer than maxHold")
  static class CrossedHolds {
    @WithMutex(value = "a", minHold = "2s", maxHold = "1s")
    public void run() {}
  }

  @Says("no int to return")
  static class SkippedPrimitive {
    @WithMutex(value = "a", skipIfBusy = true)
    public int run() {
      return 1;
    }
  }

  @Says("until its Future has finished")
  static class PlainFuture {
    @WithMutex("a")
    public Future<String> run() {
      return null;
    }
  }

  @Says("until its Publisher has finished")
  static class OtherPublisher {
    @WithMutex("a")
    public Flow.Publisher<String> run() {
      return null;
    }
  }

  @Says("until its Stream has finished")
  static class LazyStream {
    @WithMutex("a")
    public Stream<String> run() {
      return null;
    }
  }

  @Says("until its Iterator has finished")
  static class LazyIterator {
    @WithMutex("a")
    public Iterator<String> run() {
      return null;
    }
  }

  @Says("until its IntStream has finished")
  static class StreamInAFuture {
    @WithMutex("a")
    public CompletableFuture<IntStream> run() {
      return null;
    }
  }

  @Says("until its CompletableFuture has finished")
  static class ListOfFutures {
    @WithMutex("a")
    public List<CompletableFuture<String>> run() {
      return null;
    }
  }

  @Says("until its Flux has finished")
  static class FluxInAResponse {
    @WithMutex("a")
    public ResponseEntity<Flux<String>> run() {
      return null;
    }
  }

  @Says("a private method")
  static class PrivateMethod {
    @WithMutex("a")
    private void run() {}
  }

  @Says("a static method")
  static class StaticMethod {
    @WithMutex("a")
    public static void run() {}
  }

  @Says("a final method")
  static class FinalMethod {
    @WithMutex("a")
    public final void run() {}
  }

  @Says("a final class")
  static final class FinalClass {
    @WithMutex("a")
    public void run() {}
  }

  @Says("shared or permits, not both")
  static class SharedPermits {
    @WithMutex(value = "a", shared = true, permits = "2")
    public void run() {}
  }

  @Says("from 1 to 10000")
  static class NoPermits {
    @WithMutex(value = "a", permits = "0")
    public void run() {}
  }

  @Says("from 1 to 10000")
  static class TooManyPermits {
    @WithMutex(value = "a", permits = "10001")
    public void run() {}
  }

  @Says("a ${property} that is one")
  static class PermitsByExpression {
    @WithMutex(value = "a", permits = "#{2 + 3}")
    public void run() {}
  }

  @Says("whole number")
  static class PermitsFromAnEmptyProperty {
    @WithMutex(value = "a", permits = "${unset:}")
    public void run() {}
  }

  @Says("a semaphore has one name")
  static class PermitsOfTwoNames {
    @WithMutex(
        value = {"a", "b"},
        permits = "2")
    public void run() {}
  }

  @Says("must return void")
  static class LeaderWithAResult {
    @WhileLeader("a")
    public CompletableFuture<String> run() {
      return new CompletableFuture<>();
    }
  }

  @Says("no parameter, or one io.dmutex.Hold")
  static class LeaderWithAParameter {
    @WhileLeader("a")
    public void run(String item) {}
  }

  @Says("'lock.name'")
  static class LeaderOfAnUnknownPlaceholder {
    @WhileLeader("${lock.name}")
    public void run() {}
  }

  @Says("an election has one name")
  static class LeaderOfTwoNames {
    @WhileLeader("#{{'a', 'b'}}")
    public void run() {}
  }

  @Says("from 1 to 10000")
  static class NoLeaders {
    @WhileLeader(value = "a", permits = "-1")
    public void run() {}
  }

  @Says("skipIfBusy and minHold")
  static class ScheduledLeader {
    @Scheduled(fixedRate = 1000)
    @WhileLeader("a")
    public void run() {}
  }

  @Says("after its term has ended")
  static class AsyncLeader {
    @Async
    @WhileLeader("a")
    public void run() {}
  }

  @Says("it starts by itself")
  static class ListeningLeader {
    @EventListener(ContextRefreshedEvent.class)
    @WhileLeader("a")
    public void run() {}
  }

  @Says("@WhileLeader or @WithMutex, not both")
  static class LockedLeader {
    @WithMutex("b")
    @WhileLeader("a")
    public void run() {}
  }

  static class Partner {
    @WithMutex(value = "partner", permits = "2")
    public void run() {}
  }

  static class Consumers {
    @WhileLeader(value = "consumer", permits = "2")
    public void run() {}
  }

  static class Initializer implements InitializingBean {
    @WithMutex("a")
    @Override
    public void afterPropertiesSet() {}
  }

  static class BehindAnInterface implements IntSupplier {
    @WithMutex("a")
    public void run() {}

    @Override
    public int getAsInt() {
      return 0;
    }
  }

  final ApplicationContextRunner runner =
      Application.runner().withPropertyValues("dmutex.uri=memory://bad");

  static Stream<Class<?>> mistakes() {
    return Arrays.stream(BadAnnotationTest.class.getDeclaredClasses())
        .filter(type -> type.isAnnotationPresent(Says.class));
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void failsTheStartAndNamesTheMethod(Class<?> bean) {
    assertThat(failureOf(runner.withBean(bean)))
        .contains(bean.getName() + ".run", bean.getAnnotation(Says.class).value());
  }

  @ParameterizedTest
  @ValueSource(classes = {Partner.class, Consumers.class})
  void aBackendWithoutPermitsFailsTheStart(Class<?> bean) {
    String servers =
        "127.0.0.1:%d,127.0.0.1:%d,127.0.0.1:%d"
            .formatted(Ports.free(), Ports.free(), Ports.free());
    assertThat(
            failureOf(runner.withPropertyValues("dmutex.uri=redlock://" + servers).withBean(bean)))
        .contains(bean.getName() + ".run", "Redlock");
  }

  @Test
  void aLeaderMustBeASingleton() {
    BeanDefinitionCustomizer prototype = definition -> definition.setScope("prototype");
    assertThat(failureOf(runner.withBean(Consumers.class, Consumers::new, prototype)))
        .contains("Consumers.run", "singleton");
  }

  @Test
  void aLazyBeanIsCheckedToo() {
    BeanDefinitionCustomizer lazy = definition -> definition.setLazyInit(true);
    assertThat(failureOf(runner.withBean(BareName.class, BareName::new, lazy)))
        .contains("BareName.run");
  }

  @Test
  void anInitMethodIsCalledWithoutTheProxy() {
    assertThat(failureOf(runner.withBean(Initializer.class)))
        .contains("Initializer.afterPropertiesSet", "without the proxy");
  }

  @Test
  void aReadyObjectHasNoProxy() {
    assertThat(
            failureOf(
                runner.withInitializer(
                    context ->
                        context
                            .getBeanFactory()
                            .registerSingleton("ready", new BehindAnInterface()))))
        .contains("BehindAnInterface.run", "has no proxy");
  }

  @Test
  void anInterfaceProxyHidesOtherMethods() {
    assertThat(
            failureOf(
                runner
                    .withPropertyValues("spring.aop.auto=false")
                    .withBean(BehindAnInterface.class)))
        .contains("BehindAnInterface.run", "none declares this method");
  }
}
