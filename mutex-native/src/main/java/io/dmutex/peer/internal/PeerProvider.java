package io.dmutex.peer.internal;

import static java.util.stream.Collectors.toUnmodifiableSet;

import io.dmutex.internal.config.MutexUri;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.peer.internal.net.Router;
import io.dmutex.spi.Backend;
import io.dmutex.spi.BackendProvider;
import java.util.Arrays;
import java.util.Set;

/** Serves {@code central://}, {@code ricart-agrawala://} and {@code token-ring://}. */
public final class PeerProvider implements BackendProvider {
  /** For the service loader. */
  public PeerProvider() {}

  @Override
  public Set<String> schemes() {
    return Arrays.stream(Scheme.values()).map(Scheme::toString).collect(toUnmodifiableSet());
  }

  @Override
  public Backend open(MutexUri uri) {
    return PeerBackend.open(uri, Router.DIRECT);
  }
}
