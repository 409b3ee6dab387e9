package io.dmutex.internal.engine;

import io.dmutex.Mutex;
import io.dmutex.MutexAdmin;
import io.dmutex.MutexClient;
import io.dmutex.MutexListener;
import io.dmutex.MutexOptions;
import io.dmutex.internal.concurrent.Suspensions;
import io.dmutex.internal.text.Names;
import io.dmutex.spi.Backend;
import io.dmutex.spi.Finding;
import io.dmutex.spi.Limits;
import java.lang.ref.Reference;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** The {@link MutexClient} of every backend. */
public final class EngineClient implements MutexClient {
  /** All that {@link #check} finds for a client that is not one of ours. */
  public static final Finding NO_BACKEND = Finding.warning("client", "it has no backend to check");

  private final Engine engine;

  /** Takes ownership of the backend. */
  public EngineClient(Backend backend) {
    this(backend, new SystemThreads(Suspensions.SYSTEM));
  }

  /** Opens a backend, and opens another if that one is left stuck by a lack of memory. */
  public EngineClient(Supplier<Backend> opener) {
    this(opener, Recovery::newCanary);
  }

  EngineClient(Supplier<Backend> opener, Supplier<Reference<?>> canaries) {
    SystemThreads threads = new SystemThreads(Suspensions.SYSTEM);
    engine = new Engine(opener.get(), threads);
    engine.own(new Recovery(engine, opener, threads.factory("recovery"), canaries));
  }

  /** Takes ownership of the backend, on other threads than real ones. */
  public EngineClient(Backend backend, EngineThreads threads) {
    engine = new Engine(backend, threads);
  }

  @Override
  public Mutex mutex(String name) {
    return mutex(name, MutexOptions.defaults());
  }

  @Override
  public Mutex mutex(String name, MutexOptions options) {
    return new EngineMutex(engine, specFor(List.of(Names.checkName(name)), options));
  }

  @Override
  public Mutex semaphore(String name, int permits) {
    return semaphore(name, permits, MutexOptions.defaults());
  }

  @Override
  public Mutex semaphore(String name, int permits, MutexOptions options) {
    LockSpec lock = specFor(List.of(Names.checkName(name)), options);
    if (permits < 1 || permits > Limits.MAX_PERMITS) {
      throw new IllegalArgumentException(
          "A semaphore has from 1 to %d permits, not %d".formatted(Limits.MAX_PERMITS, permits));
    }
    engine.backend.checkLimit(permits);
    return new EngineMutex(engine, lock.withLimit(permits));
  }

  @Override
  public Mutex allOf(Collection<String> names) {
    return allOf(names, MutexOptions.defaults());
  }

  @Override
  public Mutex allOf(Collection<String> names, MutexOptions options) {
    return new EngineMutex(engine, specFor(Names.inLockOrder(names), options));
  }

  @Override
  public MutexAdmin admin() {
    engine.requireOpen();
    return new EngineAdmin(engine);
  }

  @Override
  public void addListener(MutexListener listener) {
    engine.requireOpen();
    engine.events.add(Objects.requireNonNull(listener, "listener"));
  }

  @Override
  public void removeListener(MutexListener listener) {
    engine.events.remove(listener);
  }

  /** Asks the backend behind a client whether it is fit for locks. */
  public static List<Finding> check(MutexClient client) {
    return adminOf(client).map(EngineAdmin::check).orElse(List.of(NO_BACKEND));
  }

  /** Returns the backend that a client has now; empty for a mock. */
  public static Optional<Backend> backendOf(MutexClient client) {
    return adminOf(client).map(admin -> admin.engine().backend);
  }

  /**
   * Ends each leader's term, turns new work away, and returns a future for the end of the client's
   * last open hold.
   */
  public static CompletableFuture<Void> drain(MutexClient client) {
    Optional<EngineAdmin> admin;
    try {
      admin = adminOf(client);
    } catch (IllegalStateException closed) {
      admin = Optional.empty();
    }
    admin.ifPresent(open -> open.engine().candidates.stopAll());
    return admin
        .map(open -> open.engine().drain.begin())
        .orElseGet(() -> CompletableFuture.completedFuture(null));
  }

  @Override
  public void close() {
    engine.close();
  }

  @Override
  public String toString() {
    return "MutexClient for " + engine.backend.describe();
  }

  /** A proxy or decorator hides the client's class, but hands out its admin. A mock has none. */
  private static Optional<EngineAdmin> adminOf(MutexClient client) {
    return client.admin() instanceof EngineAdmin admin ? Optional.of(admin) : Optional.empty();
  }

  private LockSpec specFor(List<String> names, MutexOptions options) {
    engine.requireOpen();
    return new LockSpec(names, Objects.requireNonNull(options, "options"));
  }
}
