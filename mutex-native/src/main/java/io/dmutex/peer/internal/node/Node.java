package io.dmutex.peer.internal.node;

import io.dmutex.internal.config.Address;
import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.peer.internal.view.GroupConfig;
import io.dmutex.peer.internal.view.Presence;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * One process's part in a group: a {@link Member} or a {@link Guest}. Calls, also those on its
 * attempts, come one at a time and never from within its own reports on an attempt.
 */
public interface Node {
  /**
   * Asks for a lock.
   *
   * @param hurried whether the wait may end before the next heartbeat has confirmed its place
   */
  Attempt request(LockRequest request, LockListener listener, boolean hurried);

  /** Asks the whole group, until the answer is complete or its caller completes it. */
  void query(Query query, CompletableFuture<List<LockStatus>> answer);

  /** Returns the slots of the view that is granting, leader first; empty while none is. */
  List<Integer> grantingView();

  /** Returns the peer whose list those slots refer to: a guest's host, or the member itself. */
  int host();

  /** Says why no view is granting. */
  NotGrantingException whyNotGranting();

  /** Handles what a peer sent. */
  void receive(int peer, Message message);

  /** Notes that a connection has opened or closed, so that messages may have been lost. */
  void connectionChanged(int peer);

  /** Returns what to say in a handshake. */
  Presence presence();

  /**
   * Handles what a peer said in a handshake, once it has proved the secret.
   *
   * @param answered the number of the presence that it had read by then, or 0
   */
  void meet(GroupConfig theirs, Presence presence, long answered);

  /** Returns whom to poll once more after leaving, so that they do not wait for this process. */
  Set<Address> foreignAddresses();

  /** Lets time pass. Due at the start, and then after every {@code LeaseTiming.tick()}. */
  void tick();

  /** Leaves the group. The future completes within a lease, and then the node is silent. */
  CompletableFuture<Void> leave();
}
