package io.dmutex.testkit.fake.internal;

import io.dmutex.internal.config.MutexUri;
import io.dmutex.spi.Backend;
import io.dmutex.spi.BackendProvider;
import java.util.Set;

/** Serves the URIs that open fakes give out. */
public final class FakeProvider implements BackendProvider {
  static final String SCHEME = "fake";

  /** For {@link java.util.ServiceLoader}. */
  public FakeProvider() {}

  @Override
  public Set<String> schemes() {
    return Set.of(SCHEME);
  }

  @Override
  public Backend open(MutexUri uri) {
    uri.allowOptions();
    FakeServer server = FakeServer.named(uri.authority());
    server.raiseTokenFloor(uri.settings().tokenFloor());
    return new FakeBackend(server, uri.settings().timing());
  }
}
