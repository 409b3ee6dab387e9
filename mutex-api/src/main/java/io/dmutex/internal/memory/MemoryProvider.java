package io.dmutex.internal.memory;

import io.dmutex.internal.config.MutexUri;
import io.dmutex.spi.Backend;
import io.dmutex.spi.BackendProvider;
import java.util.Locale;
import java.util.Set;

/** Serves {@code memory://NAME}. */
public final class MemoryProvider implements BackendProvider {
  /** For {@link java.util.ServiceLoader}. */
  public MemoryProvider() {}

  @Override
  public Set<String> schemes() {
    return Set.of("memory");
  }

  @Override
  public Backend open(MutexUri uri) {
    uri.allowOptions();
    if (uri.user().isPresent() || uri.password().isPresent()) {
      throw new IllegalArgumentException("A memory:// URI takes no user or password");
    }
    if (uri.authority().isEmpty()) {
      throw new IllegalArgumentException("A memory:// URI needs a name, as in memory://test");
    }
    String name = uri.authority() + (uri.path().isEmpty() ? "" : "/" + uri.path());
    return new MemoryBackend(name.toLowerCase(Locale.ROOT), uri.settings());
  }
}
