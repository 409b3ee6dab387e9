package io.dmutex.peer.internal.node;

import io.dmutex.peer.internal.node.GuestMessages.Accept;
import io.dmutex.peer.internal.node.GuestMessages.Acquire;
import io.dmutex.peer.internal.node.GuestMessages.End;
import io.dmutex.peer.internal.node.GuestMessages.Update;
import io.dmutex.peer.internal.view.ReliableLink;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Attempt.Ending;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What a guest holds and wants.
 *
 * <pre>
 * A claim is   Means                          When the session ends
 * unsent       no host knows of it
 * sent         the host has it, or queued it  it is unsent again, for the next host
 * accepted     its minimum is being recorded  it is lost, or refused if it does not wait
 * held         the host has granted it        it is lost
 * ending       End is sent, but not answered  it is over
 * </pre>
 *
 * <p>Invariant: a claim is with at most one live session, and a hold never outlives its session.
 */
final class GuestClaims {
  private final class Entry implements Attempt {
    final Acquire acquire;
    final LockListener listener;
    @Nullable ReliableLink sentOn;

    /** It was also sent in a session that has ended, whose host may have granted it. */
    boolean sentBefore;

    /** It has accepted an offer, so the group may remember its minimum hold. */
    boolean accepted;

    /** It ended with its session, rather than by the host's word. */
    boolean cutShort;

    boolean queued;
    boolean held;
    boolean lost;
    @Nullable CompletableFuture<Ending> ending;

    Entry(Acquire acquire, LockListener listener) {
      this.acquire = acquire;
      this.listener = listener;
    }

    @Override
    public CompletableFuture<Ending> end() {
      return GuestClaims.this
          .end(acquire.claim(), /* keepsMinHold= */ false)
          .thenCompose(
              found ->
                  accepted && cutShort
                      ? queries.endMinimumOf(acquire.request()).thenApply(ended -> found)
                      : CompletableFuture.completedFuture(found));
    }

    @Override
    public CompletableFuture<Ending> endKeepingMinHold() {
      return GuestClaims.this.end(acquire.claim(), /* keepsMinHold= */ true);
    }
  }

  private final Map<Long, Entry> entries = new LinkedHashMap<>();
  private final Set<Entry> unsent = new LinkedHashSet<>();
  private final Deadlines revocations = new Deadlines();
  private final AdminQueries queries;
  private long lastId;

  GuestClaims(AdminQueries queries) {
    this.queries = queries;
  }

  boolean isEmpty() {
    return entries.isEmpty();
  }

  /** A broken hold counts too: ending the session would free it while its holder is being told. */
  boolean holdsAny() {
    return entries.values().stream().anyMatch(entry -> entry.held && entry.ending == null);
  }

  Attempt add(LockRequest request, LockListener listener, boolean hurried) {
    Acquire acquire = new Acquire(++lastId, request, hurried);
    Entry entry = new Entry(acquire, listener);
    entries.put(lastId, entry);
    unsent.add(entry);
    return entry;
  }

  void sendNew(ReliableLink link) {
    while (!unsent.isEmpty()) {
      Entry entry = unsent.iterator().next();
      unsent.remove(entry);
      entry.sentOn = link;
      link.send(entry.acquire);
    }
  }

  private CompletableFuture<Ending> end(long id, boolean keepsMinHold) {
    Entry entry = entries.get(id);
    if (entry == null || entry.sentOn == null) {
      unsent.remove(entries.remove(id));
      return CompletableFuture.completedFuture(Ending.ENDED);
    }
    if (entry.ending == null) {
      entry.sentOn.send(new End(id, keepsMinHold));
      entry.ending = new CompletableFuture<>();
    }
    return entry.ending;
  }

  /** Releases the broken holds that have run out although their holders did not end them. */
  void tick(long now) {
    revocations.takeDue(now).forEach(id -> end(id, /* keepsMinHold= */ false));
  }

  void receive(Update update, long validUntil, long leaseEnd) {
    Entry entry = entries.get(update.claim());
    if (entry == null) {
      return;
    }
    entry.queued = update.kind() == GuestMessages.Kind.QUEUED;
    switch (update.kind()) {
      case QUEUED -> entry.listener.confirmed(validUntil);
      case GRANTED -> {
        entry.held = true;
        entry.listener.granted(update.token(), validUntil);
      }
      case OFFERED -> accept(entry);
      case BUSY -> turnDown(entry);
      case LOST -> {
        entry.lost = true;
        revocations.set(update.claim(), leaseEnd);
        entry.listener.lost(update.reason());
      }
      case STALLED ->
          new NotGrantingException(update.reason(), /* lasting= */ false).reportTo(entry.listener);
      case REFUSED ->
          new NotGrantingException(update.reason(), /* lasting= */ true).reportTo(entry.listener);
      case ENDED -> finish(entry);
    }
  }

  void renew(long validUntil) {
    for (Entry entry : entries.values()) {
      if ((entry.held || entry.queued) && !entry.lost) {
        entry.listener.confirmed(validUntil);
      }
    }
  }

  void reportToWaiters(NotGrantingException cause) {
    for (Entry entry : entries.values()) {
      if (!entry.held) {
        cause.reportTo(entry.listener);
      }
    }
  }

  void endSession(String reason) {
    unsent.clear();
    for (Entry entry : List.copyOf(entries.values())) {
      if (entry.held || entry.accepted || entry.ending != null) {
        entry.cutShort = true;
        if (entry.accepted && !entry.held && !entry.acquire.request().waits()) {
          // After "lost" it would try again, and could find the lock taken by itself.
          refuseInDoubt(entry);
        } else {
          entry.listener.lost(reason);
        }
        finish(entry);
      } else {
        entry.sentBefore |= entry.sentOn != null;
        entry.sentOn = null;
        entry.queued = false;
        unsent.add(entry);
      }
    }
  }

  private static void accept(Entry entry) {
    if (entry.sentOn != null && entry.ending == null) {
      entry.accepted = true;
      entry.sentOn.send(new Accept(entry.acquire.claim()));
    }
  }

  private static void turnDown(Entry entry) {
    if (entry.sentBefore) {
      refuseInDoubt(entry);
    } else {
      entry.listener.busy();
    }
  }

  private static void refuseInDoubt(Entry entry) {
    String doubt = "its member stopped answering, and may have taken the lock for this attempt";
    new NotGrantingException(doubt, /* lasting= */ true).reportTo(entry.listener);
  }

  private void finish(Entry entry) {
    entries.remove(entry.acquire.claim());
    revocations.cancel(entry.acquire.claim());
    if (entry.ending != null) {
      entry.ending.complete(entry.lost ? Ending.WAS_LOST : Ending.ENDED);
    }
  }
}
