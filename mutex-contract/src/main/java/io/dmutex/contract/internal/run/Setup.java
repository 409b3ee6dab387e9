package io.dmutex.contract.internal.run;

/** What a case needs around it. The first three run together, and the others then in this order. */
public enum Setup {
  /** Clients that other cases use too, and that it must leave working. */
  SHARED,
  /** A first client of its own, which it may close or clog. */
  OWN_CLIENT,
  /** A site of its own with a network to break, which another JVM can join. */
  FAULTS,
  /** The shared clients with no other case running, for work that is heavy or looks at the JVM. */
  ALONE,
  /** The shared clients, and one restart of the servers for all such cases. */
  RESTART,
  /** The same, for a restart without data. */
  RESTART_EMPTY
}
