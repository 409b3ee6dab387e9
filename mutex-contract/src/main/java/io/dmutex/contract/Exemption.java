package io.dmutex.contract;

/** What excuses a backend from a case. A harness must declare it, and nothing else is excused. */
public enum Exemption {
  /** Redlock has no shared queue, and cannot count permits. */
  REDLOCK,

  /** A token ring serves its members in ring order. */
  TOKEN_RING,

  /** It lives in one JVM, so there is no network to break and no second process. */
  NO_NETWORK,

  /** The clients are themselves the backend, so there are no servers to restart. */
  NO_SERVERS,

  /** It stores no keys or nodes: none to look at, and none that outlast a restart. */
  NO_STORAGE
}
