package io.dmutex.cli.internal.command;

import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexOptions;
import io.dmutex.spi.Limits;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Whether a {@code run} takes its lock exclusively, shared or as one of some permits. */
final class LockForm {
  /** Null unless -s or -x was given. As in flock, they may be repeated and the last counts. */
  private @Nullable Boolean shared;

  @Option(
      names = "--permits",
      paramLabel = "N",
      description = "Let up to N commands hold the lock at once, from 1 to 10000.")
  private @Nullable Integer permits;

  @Option(
      names = {"-s", "--shared"},
      description = "Hold the lock beside other shared holders, but no exclusive one.")
  void shared(boolean[] unused) {
    shared = true;
  }

  @Option(
      names = {"-x", "-e", "--exclusive"},
      description = "Hold the lock alone, which is the default. The last of -s and -x counts.")
  void exclusive(boolean[] unused) {
    shared = false;
  }

  void check() {
    if (permits != null && shared != null) {
      throw new Exit(Exit.USAGE, "Give --permits or " + (shared ? "-s" : "-x") + ", not both");
    }
    if (permits != null && (permits < 1 || permits > Limits.MAX_PERMITS)) {
      throw new Exit(
          Exit.USAGE, "--permits must be from 1 to " + Limits.MAX_PERMITS + ", not " + permits);
    }
  }

  Mutex of(MutexClient client, String name, MutexOptions options) {
    try {
      if (permits != null) {
        return client.semaphore(name, permits, options);
      }
      Mutex exclusive = client.mutex(name, options);
      return Boolean.TRUE.equals(shared) ? exclusive.shared() : exclusive;
    } catch (UnsupportedOperationException refusedByBackend) {
      throw new Exit(Exit.USAGE, String.valueOf(refusedByBackend.getMessage()));
    }
  }
}
