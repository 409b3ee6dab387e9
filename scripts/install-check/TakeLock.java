import io.dmutex.Hold;
import io.dmutex.MutexClient;
import java.time.Duration;

/** Takes a lock on each URI, and sees that a second client is kept out. */
public final class TakeLock {
  private TakeLock() {}

  public static void main(String[] uris) throws InterruptedException {
    for (String uri : uris) {
      // The second client of a native group is a guest of the first.
      String rival = uri.replaceFirst("&self=.*", "");
      check(uri, MutexClient.connect(uri), MutexClient.connect(rival));
    }
  }

  static void check(String what, MutexClient client, MutexClient rival)
      throws InterruptedException {
    try (client;
        rival;
        Hold hold = client.mutex("job").acquire(Duration.ofMinutes(1))) {
      if (rival.mutex("job").tryAcquire().isPresent()) {
        throw new IllegalStateException("Two clients hold the lock on " + what);
      }
      System.out.println("  locked " + what + " with token " + hold.fencingToken());
    }
  }
}
