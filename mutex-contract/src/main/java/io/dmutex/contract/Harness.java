package io.dmutex.contract;

import io.dmutex.MutexClient;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * A running backend for {@link MutexContract}, which has it to itself. A case that needs a method
 * which is left out fails, unless {@link #exemptions} excuses it. Methods are called from many
 * threads.
 */
public interface Harness extends AutoCloseable {
  /** Returns the URIs for one case's clients. About 30 sites are open at once. */
  Site newSite();

  /** Returns the lease that every client is given. A run takes about ten of them. */
  default Duration lease() {
    return Duration.ofSeconds(3);
  }

  /** Returns the exceptions that apply to this backend. */
  default Set<Exemption> exemptions() {
    return Set.of();
  }

  /** Opens a client. Clients in other JVMs always use {@link MutexClient#connect}. */
  default MutexClient connect(String uri) {
    return MutexClient.connect(uri);
  }

  /** Kills every server, and starts them again with the data that they had written. */
  default void restart() {
    throw missing("restart", Exemption.NO_STORAGE);
  }

  /** Kills every server, and starts them again with no data. */
  default void restartEmpty() {
    throw missing("restartEmpty", Exemption.NO_SERVERS);
  }

  /** Returns the name of every key or node that the servers store. */
  default List<String> stored() {
    throw missing("stored", Exemption.NO_STORAGE);
  }

  /** Stops the servers. */
  @Override
  default void close() {}

  private static UnsupportedOperationException missing(String method, Exemption exemption) {
    return new UnsupportedOperationException(
        "The harness must implement %s() or declare %s".formatted(method, exemption));
  }
}
