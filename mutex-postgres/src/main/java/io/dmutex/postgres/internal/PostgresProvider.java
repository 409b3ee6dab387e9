package io.dmutex.postgres.internal;

import io.dmutex.internal.config.MutexUri;
import io.dmutex.spi.Backend;
import io.dmutex.spi.BackendProvider;
import java.util.Set;

/** Serves the PostgreSQL schemes. */
public final class PostgresProvider implements BackendProvider {
  /** For {@link java.util.ServiceLoader}. */
  public PostgresProvider() {}

  @Override
  public Set<String> schemes() {
    return PostgresUri.SCHEMES;
  }

  @Override
  public Backend open(MutexUri uri) {
    PostgresUri postgres = PostgresUri.of(uri);
    return PostgresBackend.open(postgres::database, postgres.settings());
  }
}
