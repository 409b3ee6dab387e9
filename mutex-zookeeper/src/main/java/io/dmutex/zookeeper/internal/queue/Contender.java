package io.dmutex.zookeeper.internal.queue;

import static java.util.Objects.requireNonNull;

import io.dmutex.spi.Attempt;
import io.dmutex.spi.Ticket.Ending;
import io.dmutex.zookeeper.internal.format.NodeName;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One attempt of this client's, and what is known of its node. */
final class Contender {
  enum State {
    /** It has no node, and none is on its way. */
    UNSENT,
    /** Its node may or may not exist. */
    CREATING,
    WAITING,
    HOLDING,
    /** It has a node but no longer wants the lock. */
    LEAVING,
    /** Nothing of it is left. */
    DONE
  }

  enum Watch {
    NONE,
    ASKED,
    SET
  }

  final Attempt attempt;
  State state = State.UNSENT;
  @Nullable LockQueue queue;
  @Nullable NodeName node;

  /** The node's {@code czxid}, which is the fencing token. */
  long token;

  /** The watch on its own node, without which it would not notice a deletion from outside. */
  Watch watch = Watch.NONE;

  /** Creates that found no parent. */
  int misses;

  /** The count of children that was asked for along with its create is still to come. */
  boolean awaitsCount;

  /** A listing has shown its node, and so every node ahead of it. */
  boolean listed;

  /** Another node was seen beside its own, so a wait that ends means "busy". */
  boolean hasWaited;

  /** It waited before it held, so its node's creation time is not when the hold began. */
  boolean needsStamp;

  boolean wasGranted;
  boolean deleteInFlight;

  /** Its node may since have gone by an earlier delete, or with the session: that is no loss. */
  boolean releaseWasHeldUp;

  /** Set once the engine has ended the attempt. */
  @Nullable CompletableFuture<Ending> ending;

  Contender(Attempt attempt) {
    this.attempt = attempt;
  }

  NodeName node() {
    return requireNonNull(node);
  }

  /** Returns how the attempt ends if its node turns out to be gone. */
  Ending endingWithoutNode() {
    return wasGranted && !releaseWasHeldUp ? Ending.WAS_LOST : Ending.ENDED;
  }
}
