package io.dmutex.testkit.fake;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexOptions;
import io.dmutex.internal.text.Names;
import io.dmutex.testkit.fake.internal.FakeServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * A lock backend in this JVM that fails when the test says so, and at no other time. Its clients
 * are real ones, so waiting, tokens, listeners and exceptions are those of production. Each fake
 * has locks of its own. It is safe to use from several threads, and from code under a lock.
 *
 * <pre>{@code
 * try (FakeLocks locks = FakeLocks.create()) {
 *   Hold hold = locks.client().mutex("orders").acquire();
 *   locks.lose("orders");
 *   assertFalse(hold.isValid());
 * }
 * }</pre>
 */
public final class FakeLocks implements AutoCloseable {
  private static final MutexOptions ELSEWHERE = MutexOptions.defaults().withLabel("someone else");

  /** Longer than the lease for which a leader's work can keep a lost lock. */
  private static final Duration MAX_TAKEOVER = Duration.ofHours(1);

  private final FakeServer server = FakeServer.start();
  private final MutexClient client = MutexClient.connect(server.uri());
  private final MutexClient rival = MutexClient.connect(server.uri());

  private FakeLocks() {}

  /** Creates a backend that is up, and in which every lock is free. */
  public static FakeLocks create() {
    return new FakeLocks();
  }

  /**
   * Returns the client for the code under test. It is always the same, and closes with the fake.
   */
  public MutexClient client() {
    return client;
  }

  /**
   * Returns a URI for code that connects by itself, in this JVM and until the fake is closed. It
   * takes the options that every URI takes.
   */
  public String uri() {
    return server.uri();
  }

  /**
   * Takes a lock from all of its holders, as when their leases run out, and ends any minimum hold.
   * When this returns the holds are invalid, their listeners have had up to a second to finish, a
   * leader's work has had up to a lease, and the next waiter may be served. An interrupt ends that
   * wait and stays set, so a leader's work may lose its own lock. A leader stands again at once; to
   * keep it out, use {@link #takeOver}.
   *
   * @throws IllegalStateException if nobody holds the lock
   */
  public void lose(String name) {
    server.lose(name, requireHolders(name));
  }

  /**
   * Like {@link #lose}, but someone else gets the lock, until the result or the fake is closed.
   *
   * @throws IllegalStateException if nobody holds the lock, or someone waits for it
   * @throws io.dmutex.MutexUnavailableException if the backend is down
   */
  public Hold takeOver(String name) {
    List<String> holders = requireHolders(name);
    if (rival.admin().inspect(name).filter(lock -> lock.waiters() > 0).isPresent()) {
      throw new IllegalStateException(
          "Someone waits for lock " + Names.quote(name) + ", and would get it first");
    }
    CompletableFuture<Hold> next = rival.mutex(name, ELSEWHERE).acquireAsync(MAX_TAKEOVER);
    server.lose(name, holders);
    return next.join();
  }

  /**
   * Has someone else hold a lock until the result, or the fake, is closed.
   *
   * @throws IllegalStateException if the lock is held already; {@link #lose} it first
   * @throws io.dmutex.MutexUnavailableException if the backend is down
   */
  public Hold holdElsewhere(String name) {
    return takeAtOnce(rival.mutex(name, ELSEWHERE), name);
  }

  /**
   * Like {@link #holdElsewhere}, for one more shared hold.
   *
   * @throws IllegalStateException if there is no room for one
   */
  public Hold holdSharedElsewhere(String name) {
    return takeAtOnce(rival.mutex(name, ELSEWHERE).shared(), name);
  }

  /**
   * Like {@link #holdElsewhere}, for one more permit of a semaphore with so many.
   *
   * @throws IllegalStateException if none is free
   */
  public Hold holdPermitElsewhere(String name, int permits) {
    return takeAtOnce(rival.semaphore(name, permits, ELSEWHERE), name);
  }

  /**
   * Begins an outage. Single attempts and admin calls throw {@code MutexUnavailableException} at
   * once, and waiting calls do when their wait ends. Releases return at once and take effect after
   * the outage. Holds stay valid, as in a short outage; for a long one, also {@link #lose} them.
   */
  public void goDown() {
    server.goDown();
  }

  /** Ends the outage, if there is one. Calls that still wait are served in the order they came. */
  public void comeBack() {
    server.comeBack();
  }

  /**
   * Tells whether anyone holds a lock, if only for a minimum hold. It answers during an outage too.
   */
  public boolean isHeld(String name) {
    return !server.holdersOf(Names.checkName(name)).isEmpty();
  }

  /** Closes {@link #client()} and ends the holds of {@link #holdElsewhere}. */
  @Override
  public void close() {
    client.close();
    rival.close();
    server.close();
  }

  private List<String> requireHolders(String name) {
    List<String> holders = server.holdersOf(Names.checkName(name));
    if (holders.isEmpty()) {
      throw new IllegalStateException("Nobody holds lock " + Names.quote(name));
    }
    return holders;
  }

  private static Hold takeAtOnce(Mutex mutex, String name) {
    return mutex
        .tryAcquire()
        .orElseThrow(
            () -> new IllegalStateException("Lock " + Names.quote(name) + " is held already"));
  }
}
