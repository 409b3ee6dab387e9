package io.dmutex.peer.internal.node;

import io.dmutex.peer.internal.node.Visits.Acquire;
import io.dmutex.peer.internal.node.Visits.Kind;
import io.dmutex.peer.internal.node.Visits.News;
import io.dmutex.peer.internal.view.Link;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Holder;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for a guest's attempt at its host, and passes on what changes. Validity is not passed
 * on, because the guest counts that from its own heartbeats.
 */
final class GuestAttempt implements Attempt {
  private final Acquire request;
  private final Link link;
  private @Nullable News last;
  private boolean granted;

  /** The host's id for the claim. */
  long claim;

  GuestAttempt(Acquire request, Link link) {
    this.request = request;
    this.link = link;
  }

  boolean wasGranted() {
    return granted;
  }

  @Override
  public String name() {
    return request.name();
  }

  @Override
  public String id() {
    return request.holdId();
  }

  @Override
  public Holder holder() {
    return request.holder();
  }

  @Override
  public boolean waits() {
    return request.waits();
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
    News news = new News(request.claim(), kind, token, reason);
    if (!news.equals(last)) {
      last = news;
      link.send(news);
    }
  }
}
