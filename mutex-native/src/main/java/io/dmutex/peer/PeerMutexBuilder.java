package io.dmutex.peer;

import io.dmutex.MutexClient;
import io.dmutex.internal.MutexClients;
import io.dmutex.internal.concurrent.Suspensions;
import io.dmutex.internal.config.ClientSettings;
import io.dmutex.internal.config.MutexUri;
import io.dmutex.peer.internal.PeerBackend;
import io.dmutex.peer.internal.net.PeerSettings;
import io.dmutex.peer.internal.net.Router;
import java.time.Duration;

/**
 * Builds a member or a guest of a group that needs no server. What is set here overrides the URI. A
 * builder is not safe for use by several threads.
 */
public final class PeerMutexBuilder {
  private final PeerSettings settings;
  private ClientSettings client;

  private PeerMutexBuilder(MutexUri uri) {
    settings = new PeerSettings(uri);
    client = uri.settings();
  }

  /**
   * Starts from a {@code central://}, {@code ricart-agrawala://} or {@code token-ring://} URI, and
   * reads the files that it names. With {@code self} the client is a member, and otherwise a guest.
   *
   * @throws IllegalArgumentException if the URI is bad
   */
  public static PeerMutexBuilder fromUri(String uri) {
    return new PeerMutexBuilder(MutexUri.parse(uri));
  }

  /** Sets how long a dead holder blocks the others. Every member and guest needs the same. */
  public PeerMutexBuilder lease(Duration lease) {
    client = client.withLease(lease);
    return this;
  }

  /** Sets the bound on calls that have no {@code maxWait}. */
  public PeerMutexBuilder timeout(Duration timeout) {
    client = client.withTimeout(timeout);
    return this;
  }

  /**
   * Makes every fencing token larger than this. Every member needs the same. Guests get their
   * members' floor, and are refused if they ask for a higher one.
   */
  public PeerMutexBuilder tokenFloor(long tokenFloor) {
    client = client.withTokenFloor(tokenFloor);
    return this;
  }

  /**
   * Returns a client without waiting for the rest of the group. A member has bound its port.
   *
   * @throws io.dmutex.MutexUnavailableException if a member cannot bind its port
   * @throws IllegalArgumentException if a member would listen beyond loopback and let anyone in
   */
  public MutexClient build() {
    ClientSettings fixed = client;
    return MutexClients.open(
        () -> new PeerBackend(settings, fixed, Router.DIRECT, Suspensions.SYSTEM));
  }
}
