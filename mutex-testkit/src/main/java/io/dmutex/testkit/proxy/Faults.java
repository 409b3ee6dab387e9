package io.dmutex.testkit.proxy;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * What can go wrong on one client's network. Each fault is in force when its method returns. Of
 * {@link #stall}, {@link #cut} and {@link #refuse}, the latest replaces the one before.
 */
public interface Faults {
  /** Holds back everything, also on new connections, and delivers it on {@link #heal}. */
  void stall();

  /**
   * Silently drops everything, also on new connections; neither side sees the other close. A
   * connection that lost bytes cannot go on, so it is reset when the cut ends.
   */
  void cut();

  /**
   * Silences the connections that are open now for ever, as a firewall does that has forgotten
   * them. New connections work, and {@link #heal} does not bring the old ones back.
   */
  void strand();

  /** Resets the connections that are open now. New ones work. */
  void reset();

  /** Resets the connections that are open now, and refuses new ones until {@link #heal}. */
  void refuse();

  /**
   * Drops the next bytes on their way to the client and resets their connection, so that the client
   * cannot know whether its request was carried out.
   *
   * @return a future that completes once a reply has been dropped
   */
  CompletableFuture<Void> dropNextReply();

  /** Delays all bytes that set out in one direction from now on, keeping their order. */
  void delay(Direction direction, Duration delay);

  /** Ends every fault but {@link #strand}, and delivers at once whatever was held or delayed. */
  void heal();

  /** Applies each fault to several links, such as those from one client to a cluster's nodes. */
  static Faults all(List<? extends Faults> links) {
    return new AllFaults(List.copyOf(links));
  }
}
