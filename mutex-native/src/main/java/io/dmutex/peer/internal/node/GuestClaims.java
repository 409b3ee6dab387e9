package io.dmutex.peer.internal.node;

import io.dmutex.peer.internal.node.Visits.Acquire;
import io.dmutex.peer.internal.node.Visits.End;
import io.dmutex.peer.internal.node.Visits.News;
import io.dmutex.peer.internal.view.Link;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Ticket.Ending;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What a guest holds and wants. Its waiters outlive a visit; its holds do not. */
final class GuestClaims {
  private static final class Entry {
    final Acquire request;
    final Attempt attempt;
    @Nullable Link sentOn;

    /** It was also sent in a visit that has ended, whose host may have granted it. */
    boolean sentBefore;

    boolean queued;
    boolean held;
    boolean lost;
    @Nullable CompletableFuture<Ending> ending;

    Entry(Acquire request, Attempt attempt) {
      this.request = request;
      this.attempt = attempt;
    }
  }

  private final Map<Long, Entry> entries = new LinkedHashMap<>();
  private final Set<Entry> unsent = new LinkedHashSet<>();
  private long lastId;

  boolean isEmpty() {
    return entries.isEmpty();
  }

  boolean holdsAny() {
    return entries.values().stream()
        .anyMatch(entry -> entry.held && !entry.lost && entry.ending == null);
  }

  long add(Attempt attempt, boolean hurried) {
    Acquire request =
        new Acquire(
            ++lastId, attempt.name(), attempt.id(), attempt.holder(), attempt.waits(), hurried);
    Entry entry = new Entry(request, attempt);
    entries.put(lastId, entry);
    unsent.add(entry);
    return lastId;
  }

  void sendNew(Link link) {
    while (!unsent.isEmpty()) {
      Entry entry = unsent.iterator().next();
      unsent.remove(entry);
      entry.sentOn = link;
      link.send(entry.request);
    }
  }

  CompletableFuture<Ending> end(long id) {
    Entry entry = entries.get(id);
    if (entry == null || entry.sentOn == null) {
      unsent.remove(entries.remove(id));
      return CompletableFuture.completedFuture(Ending.ENDED);
    }
    entry.sentOn.send(new End(id));
    entry.ending = new CompletableFuture<>();
    return entry.ending;
  }

  void receive(News news, long validUntil) {
    Entry entry = entries.get(news.claim());
    if (entry == null) {
      return;
    }
    entry.queued = news.kind() == Visits.Kind.QUEUED;
    switch (news.kind()) {
      case QUEUED -> entry.attempt.confirmed(validUntil);
      case GRANTED -> {
        entry.held = true;
        entry.attempt.granted(news.token(), validUntil);
      }
      case BUSY -> turnDown(entry);
      case LOST -> {
        entry.lost = true;
        entry.attempt.lost(news.reason());
      }
      case STALLED -> new Trouble(news.reason(), /* lasting= */ false).reportTo(entry.attempt);
      case REFUSED -> new Trouble(news.reason(), /* lasting= */ true).reportTo(entry.attempt);
      case ENDED -> finish(entry);
    }
  }

  void renew(long validUntil) {
    for (Entry entry : entries.values()) {
      if ((entry.held || entry.queued) && !entry.lost) {
        entry.attempt.confirmed(validUntil);
      }
    }
  }

  void reportToWaiters(Trouble trouble) {
    for (Entry entry : entries.values()) {
      if (!entry.held) {
        trouble.reportTo(entry.attempt);
      }
    }
  }

  void endVisit(String reason) {
    unsent.clear();
    for (Entry entry : List.copyOf(entries.values())) {
      if (entry.held || entry.ending != null) {
        entry.attempt.lost(reason);
        finish(entry);
      } else {
        entry.sentBefore |= entry.sentOn != null;
        entry.sentOn = null;
        entry.queued = false;
        unsent.add(entry);
      }
    }
  }

  private static void turnDown(Entry entry) {
    if (entry.sentBefore) {
      String doubt = "its member stopped answering, and may have taken the lock for this attempt";
      new Trouble(doubt, /* lasting= */ true).reportTo(entry.attempt);
    } else {
      entry.attempt.busy();
    }
  }

  private void finish(Entry entry) {
    entries.remove(entry.request.claim());
    if (entry.ending != null) {
      entry.ending.complete(entry.lost ? Ending.WAS_LOST : Ending.ENDED);
    }
  }
}
