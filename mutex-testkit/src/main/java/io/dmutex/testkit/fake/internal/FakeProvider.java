package io.dmutex.testkit.fake.internal;

import io.dmutex.spi.Backend;
import io.dmutex.spi.BackendProvider;
import io.dmutex.spi.MutexUri;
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
    return new FakeBackend(FakeServer.named(uri.authority()), uri.timing());
  }
}
