package io.dmutex.spring;

import static io.dmutex.spring.Application.failureOf;
import static org.assertj.core.api.Assertions.assertThat;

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
import org.springframework.beans.factory.InitializingBean;
import org.springframework.beans.factory.config.BeanDefinitionCustomizer;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.http.ResponseEntity;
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
