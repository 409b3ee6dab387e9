package io.dmutex.zookeeper.internal.queue;

import static java.util.Objects.requireNonNull;

import io.dmutex.spi.Attempt.Ending;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;
import io.dmutex.zookeeper.internal.format.NodeName;
import io.dmutex.zookeeper.internal.minhold.OwnMinHolds.OwnMinHold;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One attempt, and what is known of its node. It has at most one.
 *
 * <pre>
 * State     Its node                     Next
 * UNSENT    none, and none on its way    CREATING, once connected and the marker is open
 * CREATING  may or may not exist         WAITING if it does, UNSENT if it does not
 * WAITING   exists                       HOLDING when granted; LEAVING if ended, busy or refused
 * HOLDING   exists, and is admitted      LEAVING when the engine ends the attempt
 * LEAVING   is being deleted             DONE when it is gone
 * DONE      none                         Any state leads here if the node or the session is lost.
 * </pre>
 */
final class Entry {
  enum State {
    UNSENT,
    CREATING,
    WAITING,
    HOLDING,
    LEAVING,
    DONE
  }

  /** What is known of an entry's position in the queue. */
  enum Position {
    UNKNOWN,
    /** The count of children that was sent along with its create is still to come. */
    COUNTING,
    /** A listing has shown its node, and so every node ahead of it. */
    LISTED
  }

  enum Watch {
    NONE,
    ASKED,
    SET
  }

  private static final CompletableFuture<Void> NOTHING_TO_SETTLE =
      CompletableFuture.completedFuture(null);

  final LockRequest request;
  final LockListener listener;
  final CompletableFuture<Void> endCalled = new CompletableFuture<>();
  private final CompletableFuture<Ending> ending = new CompletableFuture<>();

  State state = State.UNSENT;
  Position position = Position.UNKNOWN;

  /** The watch on its own node, without which it would notice no revocation or deletion. */
  Watch watch = Watch.NONE;

  /** Null until it is added, and again when it is DONE. */
  @Nullable LockQueue queue;

  @Nullable NodeName node;

  /** The transaction that created its node, from which the fencing token comes. */
  long czxid;

  /** From its grant on: its node and those ahead, some of which may have gone. */
  @Nullable Crowd crowd;

  int missingParents;

  /** Null until the record of its minimum hold is first sent. */
  @Nullable OwnMinHold minHold;

  boolean recordInFlight;
  int missedRecords;

  /** Completes when a minimum hold that must not stay is gone. */
  private CompletableFuture<Void> minHoldSettled = NOTHING_TO_SETTLE;

  /** It has been told that another node is ahead, so a wait that ends means "busy". */
  boolean hasWaited;

  /** It waited, so its node must be written once for its time to show when the hold began. */
  boolean needsTimestamp;

  boolean wasGranted;
  boolean wasRevoked;
  boolean deleteInFlight;

  /** Its node may since have gone by an earlier delete, or with the session: that is no loss. */
  boolean releaseWasDelayed;

  Entry(LockRequest request, LockListener listener) {
    this.request = request;
    this.listener = listener;
  }

  /** Completes after {@link #end}, when nothing of it is left. For any thread. */
  CompletableFuture<Ending> ending() {
    return ending;
  }

  /** Settles its minimum hold, and has its queue withdraw or release it. */
  void end(boolean keepMinHold) {
    if (minHold != null && keepMinHold && !wasRevoked) {
      minHold.removeWhenPassed();
    } else if (minHold != null) {
      minHoldSettled = minHold.remove();
    }
    endCalled.complete(null);
    if (queue == null) {
      completeEnding(endingWithoutNode());
    } else {
      queue.end(this);
    }
  }

  void completeEnding(Ending found) {
    var unused = minHoldSettled.thenRun(() -> ending.complete(found));
  }

  NodeName node() {
    return requireNonNull(node);
  }

  Ending endingWithoutNode() {
    return wasGranted && !releaseWasDelayed ? Ending.WAS_LOST : Ending.ENDED;
  }
}
