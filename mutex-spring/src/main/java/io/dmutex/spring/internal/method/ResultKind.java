package io.dmutex.spring.internal.method;

import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;

/** How a method shows that its work has ended. */
public enum ResultKind {
  /** It returns. */
  PLAIN,
  /** Its stage completes. */
  STAGE,
  /** Its {@code Mono} ends. */
  MONO,
  /** Its {@code Flux} ends. */
  FLUX,
  /** It does not: the result stands for work yet to be done, whose end cannot be seen. */
  UNSUPPORTED;

  private static final String MONO_CLASS = "reactor.core.publisher.Mono";
  private static final String FLUX_CLASS = "reactor.core.publisher.Flux";

  /** Results that stand for work yet to be done. */
  private static final Set<String> UNFINISHED =
      Set.of(
          "java.util.Enumeration",
          "java.util.Iterator",
          "java.util.Spliterator",
          "java.util.concurrent.Callable",
          "java.util.concurrent.CompletionStage",
          "java.util.concurrent.Flow$Publisher",
          "java.util.concurrent.Future",
          "java.util.stream.BaseStream",
          "kotlin.sequences.Sequence",
          "org.reactivestreams.Publisher",
          "org.springframework.web.context.request.async.DeferredResult",
          "org.springframework.web.context.request.async.WebAsyncTask",
          "org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter",
          "org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody");

  /** Results whose type arguments say what they contain. */
  private static final Set<String> CONTAINERS =
      Set.of(
          "java.lang.Iterable",
          "java.util.Map",
          "java.util.Optional",
          "java.util.concurrent.CompletionStage",
          "org.reactivestreams.Publisher",
          "org.springframework.http.HttpEntity");

  private static final ClassValue<ResultKind> OF_VALUE =
      new ClassValue<>() {
        @Override
        protected ResultKind computeValue(Class<?> type) {
          if (CompletionStage.class.isAssignableFrom(type)) {
            return STAGE;
          } else if (isAny(type, Set.of(MONO_CLASS))) {
            return MONO;
          } else if (isAny(type, Set.of(FLUX_CLASS))) {
            return FLUX;
          }
          // The call can wait for a plain future.
          return isUnfinished(type) && !Future.class.isAssignableFrom(type) ? UNSUPPORTED : PLAIN;
        }
      };

  /** Judges a value that a method has returned, whatever it declares. */
  public static ResultKind ofValue(Object result) {
    return OF_VALUE.get(result.getClass());
  }

  /** Tells whether the result is one of Reactor's. */
  public boolean isReactive() {
    return this == MONO || this == FLUX;
  }

  /** Tells whether a declared class is {@code Mono} or {@code Flux}. */
  public static boolean isReactive(Class<?> type) {
    return type.getName().equals(MONO_CLASS) || type.getName().equals(FLUX_CLASS);
  }

  /** Says why a method may not return that type, and what it could do instead. */
  public static String refusalOf(Class<?> type) {
    // A value's own class, such as a stream's, may mean nothing to its user.
    Class<?> known =
        ancestry(type)
            .filter(t -> Modifier.isPublic(t.getModifiers()) && isUnfinished(t))
            .findFirst()
            .orElse(type);
    return ("the lock cannot be kept until its %s has finished; finish the work in the method, or"
            + " return one CompletableFuture, CompletionStage, Mono or Flux of plain values")
        .formatted(known.getSimpleName());
  }

  /** Judges a declared type with all that it contains, as in {@code List<Future<Order>>}. */
  static ResultKind requireSupported(ResolvableType type) {
    Class<?> declared = type.toClass();
    // The proxy returns a stage or a publisher of its own, which a subtype could not stand for.
    boolean replaceable =
        declared == CompletionStage.class
            || declared == CompletableFuture.class
            || isReactive(declared);
    if (!replaceable && isUnfinished(declared)) {
      throw new IllegalArgumentException(refusalOf(declared));
    }
    requireFinishedContents(type, new HashSet<>());
    return OF_VALUE.get(declared);
  }

  private static void requireFinishedContents(ResolvableType container, Set<String> seen) {
    List<ResolvableType> contents =
        container.isArray()
            ? List.of(container.getComponentType())
            : isAny(container.toClass(), CONTAINERS) ? List.of(container.getGenerics()) : List.of();
    for (ResolvableType content : contents) {
      if (isUnfinished(content.toClass())) {
        throw new IllegalArgumentException(refusalOf(content.toClass()));
      }
      // A type may contain itself, as in T extends Iterable<T>.
      if (seen.add(content.getType().getTypeName())) {
        requireFinishedContents(content, seen);
      }
    }
  }

  private static boolean isUnfinished(Class<?> type) {
    return isAny(type, UNFINISHED)
        || ReactiveAdapterRegistry.getSharedInstance().getAdapter(type) != null;
  }

  private static boolean isAny(Class<?> type, Set<String> names) {
    return ancestry(type).map(Class::getName).anyMatch(names::contains);
  }

  private static Stream<Class<?>> ancestry(@Nullable Class<?> type) {
    if (type == null) {
      return Stream.of();
    }
    Stream<Class<?>> interfaces = Arrays.stream(type.getInterfaces()).flatMap(ResultKind::ancestry);
    return Stream.concat(
        Stream.of(type), Stream.concat(interfaces, ancestry(type.getSuperclass())));
  }
}
