package io.dmutex.internal.engine;

import io.dmutex.MutexAdmin;
import io.dmutex.MutexInfo;
import io.dmutex.internal.Names;
import io.dmutex.spi.Durations;
import io.dmutex.spi.Finding;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;

/** Checks the arguments of admin calls, and bounds their time. */
record EngineAdmin(Engine engine) implements MutexAdmin {
  @Override
  public Optional<MutexInfo> inspect(String name) {
    Names.checkName(name);
    return ask("inspect lock " + Names.quote(name), () -> engine.backend.inspect(name));
  }

  @Override
  public List<MutexInfo> list(String prefix, int limit) {
    Names.checkPrefix(prefix);
    if (limit < 1) {
      throw new IllegalArgumentException("limit must be at least 1, not " + limit);
    }
    return ask("list locks", () -> engine.backend.list(prefix, limit)).stream()
        .sorted(Comparator.comparing(MutexInfo::name, Names.UTF8_ORDER))
        .limit(limit)
        .toList();
  }

  @Override
  public boolean breakHold(String name, String holdId) {
    Names.checkName(name);
    String id = Objects.requireNonNull(holdId, "holdId").strip().toLowerCase(Locale.ROOT);
    return ask("break lock " + Names.quote(name), () -> engine.backend.breakHold(name, id));
  }

  List<Finding> check() {
    return ask("check the backend", engine.backend::check);
  }

  @Override
  public String toString() {
    return "MutexAdmin for " + engine.backend.describe();
  }

  private <T> T ask(String action, Supplier<CompletableFuture<T>> question) {
    engine.requireOpen();
    try {
      CompletableFuture<T> answer = question.get();
      if (Waits.awaitUninterruptibly(answer, engine.timeoutNanos) || !answer.cancel(false)) {
        return answer.join();
      }
    } catch (RuntimeException e) {
      throw engine.unavailable(
          action, "it failed", e instanceof CompletionException ? e.getCause() : e);
    }
    String timeout = Durations.format(engine.timing.timeout());
    throw engine.unavailable(action, "no answer within " + timeout, null);
  }
}
