package io.dmutex.peer.internal.wire;

import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.peer.internal.node.GuestMessages;
import io.dmutex.peer.internal.view.MemberMessages;
import io.dmutex.peer.internal.view.ReliableLink;
import java.util.concurrent.atomic.AtomicLongArray;

/** Counts the frames that were sent, and their bytes before TLS. Any thread may read it. */
public final class Traffic {
  /** What a frame is for. */
  public enum Kind {
    /** What travels on a link: an algorithm's messages, a guest's, admin, a view's opening. */
    MESSAGE,
    /** A heartbeat or its answer. */
    HEARTBEAT,
    /** Receipts of links, proposals, referrals, greetings and goodbyes. */
    UPKEEP;

    /** Classifies a frame. */
    public static Kind of(Message frame) {
      if (frame instanceof ReliableLink.Data) {
        return MESSAGE;
      }
      boolean heartbeat =
          frame instanceof MemberMessages.Heartbeat
              || frame instanceof MemberMessages.Ack
              || frame instanceof GuestMessages.Ping
              || frame instanceof GuestMessages.Pong;
      return heartbeat ? HEARTBEAT : UPKEEP;
    }
  }

  private final AtomicLongArray frames = new AtomicLongArray(Kind.values().length);
  private final AtomicLongArray bytes = new AtomicLongArray(Kind.values().length);

  /** Counts one frame of that size. */
  public void count(Message frame, int size) {
    int kind = index(Kind.of(frame));
    frames.incrementAndGet(kind);
    bytes.addAndGet(kind, size);
  }

  /** Returns how many frames of that kind were sent. */
  public long frames(Kind kind) {
    return frames.get(index(kind));
  }

  /** Returns their size, with their length fields. */
  public long bytes(Kind kind) {
    return bytes.get(index(kind));
  }

  @SuppressWarnings("EnumOrdinal") // An index into arrays that are never stored.
  private static int index(Kind kind) {
    return kind.ordinal();
  }
}
