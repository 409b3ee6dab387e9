package io.dmutex.contract;

import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.proxy.Faults;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where one case's three clients connect. Only the first is ever cut off, killed or frozen, so only
 * its traffic needs proxies. The suite adds {@code lease} and {@code timeout} to each URI.
 */
public final class Site implements AutoCloseable {
  private final List<String> uris;
  private final boolean members;
  private final @Nullable Faults faults;
  private final Runnable onClose;

  private Site(List<String> uris, boolean members, @Nullable Faults faults, Runnable onClose) {
    if (uris.size() != 3) {
      throw new IllegalArgumentException("A site has three clients, not " + uris.size());
    }
    this.uris = List.copyOf(uris);
    this.members = members;
    this.faults = faults;
    this.onClose = onClose;
  }

  /** For a backend inside this JVM. Its harness declares {@link Exemption#NO_NETWORK}. */
  public static Site inProcess(String uri) {
    return new Site(List.of(uri, uri, uri), false, null, () -> {});
  }

  /**
   * For clients of servers, or guests of a group.
   *
   * @param proxiedUri for the first client
   * @param directUri for the others
   * @param proxies carry all of the first client's traffic and nobody else's; closed with the site
   */
  public static Site proxied(String proxiedUri, String directUri, List<FaultProxy> proxies) {
    return new Site(
        List.of(proxiedUri, directUri, directUri),
        false,
        Faults.all(proxies),
        () -> proxies.forEach(FaultProxy::close));
  }

  /**
   * For a new group whose three members are the clients. The suite starts all three, and waits
   * until each has been granted a lock.
   *
   * @param faults acts on every link to and from the first member, and on no other
   * @param onClose runs after the members have been closed
   */
  public static Site members(List<String> uris, Faults faults, Runnable onClose) {
    return new Site(uris, true, faults, onClose);
  }

  /** Returns the three clients' URIs. */
  public List<String> uris() {
    return uris;
  }

  /** Tells whether the clients are themselves the backend. */
  public boolean clientsAreMembers() {
    return members;
  }

  /** Returns the first client's network, if it has one. */
  public Optional<Faults> faults() {
    return Optional.ofNullable(faults);
  }

  /** Closes the proxies. */
  @Override
  public void close() {
    onClose.run();
  }
}
