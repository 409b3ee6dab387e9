package io.dmutex.peer;

import io.dmutex.MutexClient;
import io.dmutex.peer.internal.PeerBackend;
import io.dmutex.peer.internal.net.PeerSettings;
import io.dmutex.peer.internal.net.Router;
import io.dmutex.spi.Backends;
import io.dmutex.spi.MutexUri;
import io.dmutex.spi.Timing;
import java.time.Duration;

/**
 * Builds a member or a guest of a group that needs no server. What is set here overrides the URI. A
 * builder is not safe for use by several threads.
 */
public final class PeerMutexBuilder {
  private final PeerSettings settings;
  private Timing timing;
  private long tokenFloor;

  private PeerMutexBuilder(MutexUri uri) {
    settings = new PeerSettings(uri);
    timing = uri.timing();
    tokenFloor = uri.tokenFloor();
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
    timing = timing.withLease(lease);
    return this;
  }

  /** Sets the bound on calls that have no {@code maxWait}. */
  public PeerMutexBuilder timeout(Duration timeout) {
    timing = timing.withTimeout(timeout);
    return this;
  }

  /** Makes every fencing token larger than this. Every member and guest needs the same. */
  public PeerMutexBuilder tokenFloor(long tokenFloor) {
    this.tokenFloor = Backends.checkFloor(tokenFloor);
    return this;
  }

  /**
   * Returns a client without waiting for the rest of the group. A member has bound its port.
   *
   * @throws io.dmutex.MutexUnavailableException if a member cannot bind its port
   * @throws IllegalArgumentException if a member would listen beyond loopback and let anyone in
   */
  public MutexClient build() {
    return Backends.client(new PeerBackend(settings, timing, Router.DIRECT), tokenFloor);
  }
}
