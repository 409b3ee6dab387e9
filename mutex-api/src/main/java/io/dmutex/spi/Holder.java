package io.dmutex.spi;

import io.dmutex.MutexInfo;
import io.dmutex.internal.config.MachineName;
import java.time.Instant;

/**
 * Who holds or wants a lock, as shown to operators.
 *
 * @param host a host name, without white space
 * @param pid the process id
 * @param label the user's label, perhaps empty
 */
public record Holder(String host, long pid, String label) {
  /** Describes this process. No name server is asked. */
  public static Holder thisProcess(String label) {
    return new Holder(ThisProcess.HOST, ThisProcess.PID, label);
  }

  /** Describes a hold of this holder's. */
  public MutexInfo describe(String name, String holdId, Instant since, long token, int waiters) {
    return MutexInfo.of(name, holdId, host, pid, label, since, token, waiters);
  }

  private static final class ThisProcess {
    static final String HOST = MachineName.read();
    static final long PID = ProcessHandle.current().pid();
  }
}
