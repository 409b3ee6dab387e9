package io.dmutex.spring.internal.method;

import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ReactiveAdapterRegistry;

/** How a method shows that its work has ended. */
public enum ResultKind {
  /** It returns. */
  PLAIN,
  /** Its stage completes. */
  STAGE,
  /** Its {@code Mono} ends. */
  MONO,
  /** Its {@code Flux} ends. */
  FLUX;

  /** Results that stand for work yet to be done, whose end cannot be seen. */
  private static final Set<String> UNFINISHED =
      Set.of(
          "java.util.concurrent.Callable",
          "java.util.concurrent.CompletionStage",
          "java.util.concurrent.Flow$Publisher",
          "java.util.concurrent.Future",
          "org.reactivestreams.Publisher",
          "org.springframework.web.context.request.async.DeferredResult",
          "org.springframework.web.context.request.async.WebAsyncTask",
          "org.springframework.web.servlet.mvc.method.annotation.ResponseBodyEmitter",
          "org.springframework.web.servlet.mvc.method.annotation.StreamingResponseBody");

  /** Tells whether the result is one of Reactor's. */
  public boolean isReactive() {
    return this == MONO || this == FLUX;
  }

  static ResultKind of(Class<?> type) {
    if (type == CompletionStage.class || type == CompletableFuture.class) {
      return STAGE;
    }
    return switch (type.getName()) {
      case "reactor.core.publisher.Mono" -> MONO;
      case "reactor.core.publisher.Flux" -> FLUX;
      default -> {
        if (isUnfinished(type)) {
          throw new IllegalArgumentException(
              ("the lock cannot be kept until a %s has finished; return a CompletableFuture,"
                      + " CompletionStage, Mono or Flux, or wait for the work in the method")
                  .formatted(type.getSimpleName()));
        }
        yield PLAIN;
      }
    };
  }

  private static boolean isUnfinished(Class<?> type) {
    return ancestry(type).map(Class::getName).anyMatch(UNFINISHED::contains)
        || ReactiveAdapterRegistry.getSharedInstance().getAdapter(type) != null;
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
