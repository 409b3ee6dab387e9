package io.dmutex.peer.internal.algorithm;

import java.util.Locale;

/** The algorithms, by their names in a URI. The order is part of the wire format. */
public enum Scheme {
  CENTRAL,
  RICART_AGRAWALA,
  TOKEN_RING;

  /** Returns the algorithm with that name in a URI, or throws IllegalArgumentException. */
  public static Scheme named(String name) {
    for (Scheme scheme : values()) {
      if (scheme.toString().equals(name)) {
        return scheme;
      }
    }
    throw new IllegalArgumentException(
        "The URI must start with central://, ricart-agrawala:// or token-ring://");
  }

  /** Returns a member's instance for a new group. */
  public Algorithm start(Group group) {
    return switch (this) {
      case CENTRAL -> new CentralPassing(group);
      case RICART_AGRAWALA -> new RicartAgrawalaSharing(group);
      case TOKEN_RING -> new TokenRingSharing(group);
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
