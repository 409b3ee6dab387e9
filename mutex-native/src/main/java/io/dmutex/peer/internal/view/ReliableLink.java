package io.dmutex.peer.internal.view;

import io.dmutex.peer.internal.algorithm.Message;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One end of a link that delivers once and in order, over connections that come and go.
 *
 * <pre>
 * A message is   Until
 * in backlog     fewer than WINDOW are under way; then it gets the next number
 * under way      the other end's count of received messages covers its number
 * delivered
 * </pre>
 *
 * <p>Invariant: the receiver accepts only the number after the last that it accepted. It drops any
 * other, and the sender repeats what is under way when a {@link Probe} shows a gap.
 */
public final class ReliableLink {
  /** The most messages under way. It bounds socket buffers, and the wait of a heartbeat in them. */
  public static final int WINDOW = 4096;

  /** What the two ends exchange. */
  public sealed interface Frame extends Message {
    /** Returns the id of the view, or of the guest's session, that the link belongs to. */
    long channel();
  }

  /** The sender's message with that number, and how many it has received. */
  public record Data(long channel, long number, long received, Message body) implements Frame {}

  /** Asks whether all that was sent has arrived. */
  public record Probe(long channel, long sent) implements Frame {}

  /** Says how many have arrived, and whether some that were sent have not. */
  public record Receipt(long channel, long received, boolean gap) implements Frame {}

  private final long channel;
  private final Consumer<Message> wire;
  private final Queue<Message> underWay = new ArrayDeque<>();
  private final Queue<Message> backlog = new ArrayDeque<>();
  private long delivered;
  private long received;
  private long reported;

  /** Creates an end that writes its frames to the wire. */
  public ReliableLink(long channel, Consumer<Message> wire) {
    this.channel = channel;
    this.wire = wire;
  }

  /** Sends now, or when the window has room. */
  public void send(Message message) {
    backlog.add(message);
    fillWindow();
  }

  /** Returns how many messages wait for room in the window. */
  public int backlog() {
    return backlog.size();
  }

  /** Finds out whether anything was lost. Call it now and then, and on a new connection. */
  public void probe() {
    if (!underWay.isEmpty()) {
      wire.accept(new Probe(channel, delivered + underWay.size()));
    }
  }

  /** Handles a frame, and returns the message in it if that is the next one. */
  public @Nullable Message receive(Frame frame) {
    if (frame.channel() != channel) {
      return null;
    }
    if (frame instanceof Data data) {
      forget(data.received());
      if (data.number() == received + 1) {
        if (++received - reported >= WINDOW / 2) {
          sendReceipt(/* gap= */ false);
        }
        return data.body();
      }
    } else if (frame instanceof Probe probe) {
      sendReceipt(probe.sent() > received);
    } else if (frame instanceof Receipt receipt) {
      if (receipt.gap()) {
        resendAfter(receipt.received());
      }
      forget(receipt.received());
    }
    return null;
  }

  private void resendAfter(long arrived) {
    long number = delivered;
    for (Message message : underWay) {
      if (++number > arrived) {
        transmit(number, message);
      }
    }
  }

  private void forget(long arrived) {
    while (delivered < arrived && underWay.poll() != null) {
      delivered++;
    }
    fillWindow();
  }

  private void fillWindow() {
    while (underWay.size() < WINDOW && !backlog.isEmpty()) {
      Message message = backlog.remove();
      underWay.add(message);
      transmit(delivered + underWay.size(), message);
    }
  }

  private void transmit(long number, Message message) {
    reported = received;
    wire.accept(new Data(channel, number, received, message));
  }

  private void sendReceipt(boolean gap) {
    reported = received;
    wire.accept(new Receipt(channel, received, gap));
  }
}
