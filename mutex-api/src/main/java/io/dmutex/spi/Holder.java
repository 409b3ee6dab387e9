package io.dmutex.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.MutexInfo;
import io.dmutex.MutexWaiter;
import io.dmutex.internal.config.MachineName;
import io.dmutex.internal.text.ThreadNames;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.time.Instant;

/**
 * Who holds or wants a lock, as shown to operators.
 *
 * @param host a host name, without white space
 * @param pid the process id
 * @param label the user's label, perhaps empty
 * @param thread the name of the thread that asked, perhaps empty
 */
public record Holder(String host, long pid, String label, String thread) {
  private static final String THREAD_MARK = ";thread=";

  /** Describes a holder without a thread. */
  public Holder(String host, long pid, String label) {
    this(host, pid, label, "");
  }

  /** Reads a holder whose host and thread were stored as {@link #hostAndThread} gives them. */
  public static Holder read(String hostAndThread, long pid, String label) {
    int mark = hostAndThread.indexOf(THREAD_MARK);
    if (mark >= 0) {
      try {
        String thread =
            URLDecoder.decode(hostAndThread.substring(mark + THREAD_MARK.length()), UTF_8);
        return new Holder(hostAndThread.substring(0, mark), pid, label, thread);
      } catch (IllegalArgumentException notOurs) {
        return new Holder(hostAndThread, pid, label);
      }
    }
    return new Holder(hostAndThread, pid, label);
  }

  /** Describes this process. No name server is asked. */
  public static Holder thisProcess(String label) {
    return new Holder(ThisProcess.HOST, ThisProcess.PID, label);
  }

  /** Returns a copy that names that thread. */
  public Holder on(Thread caller) {
    return new Holder(host, pid, label, ThreadNames.of(caller));
  }

  /**
   * Returns one word to store: {@code HOST}, or {@code HOST;thread=NAME} with the name URL-encoded.
   * Release 0.1 reads a fixed number of fields, and only displays this one.
   */
  public String hostAndThread() {
    return thread.isEmpty() ? host : host + THREAD_MARK + URLEncoder.encode(thread, UTF_8);
  }

  /** Describes a place of this holder's in a queue. */
  public MutexWaiter describeWaiter(String id, Instant since, int limit) {
    return MutexWaiter.of(id, host, pid, label, thread, since, limit);
  }

  /** Describes a hold of this holder's. */
  public MutexInfo describe(String name, String holdId, Instant since, long token, int waiters) {
    return MutexInfo.of(name, holdId, host, pid, label, since, token, waiters).withThread(thread);
  }

  private static final class ThisProcess {
    static final String HOST = MachineName.read();
    static final long PID = ProcessHandle.current().pid();
  }
}
