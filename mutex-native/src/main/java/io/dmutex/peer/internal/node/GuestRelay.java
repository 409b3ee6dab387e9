package io.dmutex.peer.internal.node;

import io.dmutex.peer.internal.node.GuestMessages.Kind;
import io.dmutex.peer.internal.node.GuestMessages.Update;
import io.dmutex.peer.internal.view.ReliableLink;
import io.dmutex.spi.LockListener;
import org.jspecify.annotations.Nullable;

/**
 * Listens to a guest's claim at its host, and passes each change on to the guest. Validity is not
 * passed on, because the guest counts that from its own heartbeats.
 */
final class GuestRelay implements LockListener {
  /** The guest's id for the claim. */
  private final long guestsId;

  private final ReliableLink link;
  private @Nullable Update last;
  private boolean granted;

  private @Nullable Runnable onAccept;

  GuestRelay(long guestsId, ReliableLink link) {
    this.guestsId = guestsId;
    this.link = link;
  }

  boolean wasGranted() {
    return granted;
  }

  /** Offers the grant, and runs the action if the guest accepts it. */
  void offer(Runnable action) {
    onAccept = action;
    tell(Kind.OFFERED, 0, "");
  }

  void accept() {
    if (onAccept != null) {
      onAccept.run();
    }
  }

  @Override
  public void confirmed(long validUntil) {
    if (!granted) {
      tell(Kind.QUEUED, 0, "");
    }
  }

  @Override
  public void granted(long token, long validUntil) {
    granted = true;
    tell(Kind.GRANTED, token, "");
  }

  @Override
  public void busy() {
    tell(Kind.BUSY, 0, "");
  }

  @Override
  public void lost(String reason) {
    tell(Kind.LOST, 0, reason);
  }

  @Override
  public void unreachable(Throwable cause) {
    tell(Kind.STALLED, 0, String.valueOf(cause.getMessage()));
  }

  @Override
  public void refused(Throwable cause) {
    tell(Kind.REFUSED, 0, String.valueOf(cause.getMessage()));
  }

  private void tell(Kind kind, long token, String reason) {
    Update update = new Update(guestsId, kind, token, reason);
    if (!update.equals(last)) {
      last = update;
      link.send(update);
    }
  }
}
