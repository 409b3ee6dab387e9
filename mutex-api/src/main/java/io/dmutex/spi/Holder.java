package io.dmutex.spi;

import java.net.InetAddress;
import java.net.UnknownHostException;

/**
 * Who holds or wants a lock, as shown to operators.
 *
 * @param host a host name, without white space
 * @param pid the process id
 * @param label the user's label, perhaps empty
 */
public record Holder(String host, long pid, String label) {
  /** Describes this process. The first call looks up the host's name, and so may block. */
  public static Holder thisProcess(String label) {
    return new Holder(ThisProcess.HOST, ThisProcess.PID, label);
  }

  private static final class ThisProcess {
    static final String HOST = hostName();
    static final long PID = ProcessHandle.current().pid();

    private static String hostName() {
      try {
        return InetAddress.getLocalHost().getHostName().replaceAll("\\s", "_");
      } catch (UnknownHostException e) {
        return "unknown";
      }
    }
  }
}
