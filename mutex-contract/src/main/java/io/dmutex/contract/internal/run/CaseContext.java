package io.dmutex.contract.internal.run;

import static io.dmutex.contract.internal.run.Waiting.MAX_WAIT;
import static io.dmutex.contract.internal.run.Waiting.SLACK;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.MutexInfo;
import io.dmutex.contract.Exemption;
import io.dmutex.contract.Harness;
import io.dmutex.testkit.proxy.Direction;
import io.dmutex.testkit.proxy.Faults;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * What one case works with: three clients, names of its own, and the first client's network. Holds
 * and waits that it starts end with the case.
 */
public final class CaseContext implements AutoCloseable {
  /** The start of every name that a context gives out. */
  public static final String NAME_PREFIX = "contractcase";

  private static final AtomicInteger CASES = new AtomicInteger();

  private final String name = NAME_PREFIX + CASES.incrementAndGet() + "x";
  private final Harness harness;
  private final SiteClients shared;
  private final SharedRestart restart;
  private final Queue<Runnable> cleanUps = new ConcurrentLinkedQueue<>();
  private SiteClients clients;
  private boolean restarted;

  CaseContext(Harness harness, SiteClients shared, SharedRestart restart) {
    this.harness = harness;
    this.shared = shared;
    this.restart = restart;
    this.clients = shared;
  }

  void open(Setup setup) throws InterruptedException {
    if (setup == Setup.FAULTS || setup == Setup.OWN_CLIENT) {
      clients = new SiteClients(harness, shared);
      clients.open();
    }
  }

  /** Returns the first client, the only one that faults touch. */
  public MutexClient a() {
    return clients.get(0);
  }

  /** Returns the second client. */
  public MutexClient b() {
    return clients.get(1);
  }

  /** Returns the third client. */
  public MutexClient c() {
    return clients.get(2);
  }

  /** Returns the three clients in turn, for any number. */
  public MutexClient client(int number) {
    return clients.get(number % 3);
  }

  /** Returns a name that no other case uses, or starts a name with. */
  public String name() {
    return name;
  }

  /** Returns another such name. */
  public String name(Object suffix) {
    return name + suffix;
  }

  /** Returns the first client's URI. */
  public String uri() {
    return clients.uri(0);
  }

  /** Returns so many leases. */
  public Duration leases(double count) {
    return Duration.ofNanos((long) (harness.lease().toNanos() * count));
  }

  /** Returns the clients' {@code timeout}. */
  public Duration timeout() {
    return SiteClients.TIMEOUT;
  }

  /** Returns the longest that "about one lease" may take, which is two on a busy machine. */
  public Duration aboutOneLease() {
    return leases(2).plus(SLACK);
  }

  /** Sleeps for so many leases. */
  public void sleep(double leases) throws InterruptedException {
    TimeUnit.NANOSECONDS.sleep(leases(leases).toNanos());
  }

  /** Tells whether the clients are themselves the backend. */
  public boolean clientsAreMembers() {
    return clients.site.clientsAreMembers();
  }

  /** Tells whether an exception applies to this backend. */
  public boolean has(Exemption exemption) {
    return harness.exemptions().contains(exemption);
  }

  /** Returns the first client's network. */
  public Faults faults() {
    return clients
        .site
        .faults()
        .orElseThrow(
            () ->
                new IllegalStateException(
                    "The harness must give its sites a network or declare NO_NETWORK"));
  }

  /** Delays all that the first client receives; a member's links may point either way. */
  public void delayReplies(Duration delay) {
    faults().delay(Direction.TO_CLIENT, delay);
    if (clientsAreMembers()) {
      faults().delay(Direction.TO_SERVER, delay);
    }
  }

  /** Returns every key or node. */
  public List<String> stored() {
    return harness.stored();
  }

  /** Restarts the servers as the case's setup says. */
  public void restartServers() throws Exception {
    restarted = true;
    restart.join();
  }

  /** Replaces the first client, which the case has closed. Does not wait for the backend. */
  public MutexClient reconnect() throws InterruptedException {
    return clients.connect(0);
  }

  /** Closes all of the case's own clients, and then starts new ones. */
  public void replaceClients() throws InterruptedException {
    clients.closeClients();
    clients.open();
  }

  /** Closes the first client, and starts one in its place in another JVM. */
  public RemoteClient moveToOtherJvm() throws InterruptedException {
    a().close();
    RemoteClient remote = new RemoteClient(uri());
    cleanUps.add(remote::kill);
    remote.awaitReady();
    return remote;
  }

  /** Acquires the case's name. */
  public Hold hold(MutexClient client) throws InterruptedException {
    return hold(client.mutex(name));
  }

  /** Acquires a lock. */
  public Hold hold(Mutex mutex) throws InterruptedException {
    Hold hold = mutex.acquire(MAX_WAIT);
    cleanUps.add(hold::releaseAsync);
    return hold;
  }

  /** Begins to acquire a lock. */
  public CompletableFuture<Hold> ask(Mutex mutex) {
    CompletableFuture<Hold> grant = mutex.acquireAsync(MAX_WAIT);
    cleanUps.add(
        () -> {
          grant.cancel(false);
          grant.thenAccept(Hold::releaseAsync);
        });
    return grant;
  }

  /** Begins to acquire the case's name, which is held, and returns once it has that place. */
  public CompletableFuture<Hold> queue(MutexClient client, int place) throws Exception {
    return queue(client.mutex(name), place);
  }

  /** Does the same for another form of the case's name. */
  public CompletableFuture<Hold> queue(Mutex mutex, int place) throws Exception {
    CompletableFuture<Hold> grant = ask(mutex);
    awaitWaiters(name, place);
    return grant;
  }

  /** Returns the ids of the holds on the case's name. */
  public List<String> holdIds() {
    return b().admin().holders(name).stream().map(MutexInfo::holdId).toList();
  }

  /** Waits until a held name has exactly so many waiters. */
  public void awaitWaiters(String lock, int count) throws Exception {
    // The question may time out behind a crowd's requests.
    Waiting.until(
        count + " waiting for " + lock, Waiting.onceAvailable(() -> waiters(lock) == count));
  }

  /** Returns the number of waiters, or -1 if the name is not held. */
  public int waiters(String lock) {
    return b().admin().inspect(lock).map(MutexInfo::waiters).orElse(-1);
  }

  /** Asserts that one attempt is refused. */
  public void assertBusy(String lock) {
    assertThat(isFree(lock)).as("%s can be taken", lock).isFalse();
  }

  /** Asserts that one attempt succeeds. */
  public void assertFree(String lock) {
    assertThat(isFree(lock)).as("%s can be taken", lock).isTrue();
  }

  /** Asserts that the name is free sooner than anything on it could have expired. */
  public void assertSoonFree(String lock) throws Exception {
    Waiting.within(leases(0.6), lock + " is free", () -> isFree(lock));
  }

  /** Makes one attempt from the third client, and releases what it gets. */
  public boolean isFree(String lock) {
    Optional<Hold> hold = c().mutex(lock).tryAcquire();
    hold.ifPresent(Hold::close);
    return hold.isPresent();
  }

  @Override
  public void close() {
    Thread.interrupted();
    if (!restarted) {
      restart.arrive();
    }
    cleanUps.forEach(Runnable::run);
    if (!clients.equals(shared)) {
      clients.close();
    }
  }
}
