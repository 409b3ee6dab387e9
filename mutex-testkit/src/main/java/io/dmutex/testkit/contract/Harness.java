package io.dmutex.testkit.contract;

import io.dmutex.MutexClient;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.opentest4j.TestAbortedException;

/**
 * A running backend for {@link MutexContract}, which has it to itself. Only {@link #newSite} is
 * required; a case that needs a method which is left out is reported as skipped. Methods are called
 * from many threads.
 */
@FunctionalInterface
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
    throw new TestAbortedException("The backend has no servers that keep data through a restart");
  }

  /** Kills every server, and starts them again with no data. */
  default void restartEmpty() {
    throw new TestAbortedException("The backend has no servers that may restart without data");
  }

  /** Returns the name of every key or node that the servers store. */
  default List<String> stored() {
    throw new TestAbortedException("The backend has no storage to look into");
  }

  /** Stops the servers. */
  @Override
  default void close() {}
}
