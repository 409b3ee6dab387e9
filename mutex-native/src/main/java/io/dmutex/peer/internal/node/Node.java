package io.dmutex.peer.internal.node;

import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Ticket;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * One process's part in a group: a {@link Member} or a {@link Guest}. Calls, also those on its
 * tickets, come one at a time and never from within its own reports on an attempt.
 */
public interface Node {
  /**
   * Asks for a lock.
   *
   * @param hurried whether the wait may end before the next heartbeat has confirmed its place
   */
  Ticket request(Attempt attempt, boolean hurried);

  /** Asks the whole group, until the answer is complete or its caller completes it. */
  void survey(Query query, CompletableFuture<List<Sighting>> answer);

  /** Returns the slots of the view that is granting, leader first; empty while none is. */
  List<Integer> grantingView();

  /** Says why no view is granting. */
  Trouble trouble();

  /** Handles what a peer sent. */
  void receive(int peer, Message message);

  /** Notes that a connection has opened or closed, so that messages may have been lost. */
  void connectionChanged(int peer);

  /** Lets time pass. Due at the start, and then after every {@code Lease.tick()}. */
  void tick();

  /** Leaves the group. The future completes within a lease, and then the node is silent. */
  CompletableFuture<Void> leave();
}
