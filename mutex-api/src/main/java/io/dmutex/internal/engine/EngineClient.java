package io.dmutex.internal.engine;

import io.dmutex.Mutex;
import io.dmutex.MutexAdmin;
import io.dmutex.MutexClient;
import io.dmutex.MutexListener;
import io.dmutex.MutexOptions;
import io.dmutex.internal.Names;
import io.dmutex.spi.Backend;
import io.dmutex.spi.Finding;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/** The {@link MutexClient} of every backend. */
public final class EngineClient implements MutexClient {
  private final Engine engine;

  /** Takes ownership of the backend. */
  public EngineClient(Backend backend) {
    engine = new Engine(backend);
  }

  @Override
  public Mutex mutex(String name) {
    return mutex(name, MutexOptions.defaults());
  }

  @Override
  public Mutex mutex(String name, MutexOptions options) {
    return mutexFor(List.of(Names.checkName(name)), options);
  }

  @Override
  public Mutex allOf(Collection<String> names) {
    return allOf(names, MutexOptions.defaults());
  }

  @Override
  public Mutex allOf(Collection<String> names, MutexOptions options) {
    return mutexFor(Names.inLockOrder(names), options);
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

  /** Asks the backend whether it is fit for locks. */
  public List<Finding> check() {
    return new EngineAdmin(engine).check();
  }

  /** Turns new work away, and returns a future for the end of the last open hold. */
  public CompletableFuture<Void> drain() {
    return engine.drain.begin();
  }

  @Override
  public void close() {
    engine.close();
  }

  @Override
  public String toString() {
    return "MutexClient for " + engine.backend.describe();
  }

  private Mutex mutexFor(List<String> names, MutexOptions options) {
    engine.requireOpen();
    return new EngineMutex(engine, new LockSpec(names, Objects.requireNonNull(options, "options")));
  }
}
