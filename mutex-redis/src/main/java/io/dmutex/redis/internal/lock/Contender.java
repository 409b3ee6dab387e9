package io.dmutex.redis.internal.lock;

import io.dmutex.redis.internal.config.Pace;
import io.dmutex.redis.internal.script.Hint;
import io.dmutex.redis.internal.script.Keys;
import io.dmutex.redis.internal.script.Op;
import io.dmutex.redis.internal.script.Values;
import io.dmutex.redis.internal.transport.Wiring;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Ticket;
import java.util.concurrent.CompletableFuture;

/** One attempt as the Redis backend sees it. Subclasses are the two protocols. */
abstract class Contender implements Ticket, Seat.Owner {
  final Attempt attempt;
  final Roster roster;
  final Wiring wiring;
  final Pace pace;
  private final CompletableFuture<Ending> ended = new CompletableFuture<>();

  Contender(Attempt attempt, Roster roster, Wiring wiring) {
    this.attempt = attempt;
    this.roster = roster;
    this.wiring = wiring;
    this.pace = wiring.pace();
  }

  /** Sends the first request. */
  abstract void start();

  /** Renews the place or the hold, unless that has only just been done. */
  abstract void beat(long now);

  /** Asks a store for news, because a hint may have been missed. */
  abstract void poll(Store store);

  abstract void hinted(Store store, Hint hint);

  /** Leaves every store, and then calls {@link #ended}. */
  abstract void leave();

  @Override
  public final CompletableFuture<Ending> end() {
    wiring
        .loop()
        .execute(
            () -> {
              roster.remove(this);
              leave();
            });
    return ended;
  }

  @Override
  public final Op leaveOp() {
    return op(Op.Type.LEAVE, "");
  }

  final void ended(Ending ending) {
    ended.complete(ending);
  }

  /** Keys and claims are made anew each time, to keep a long hold small. */
  final Op op(Op.Type type, String argument) {
    String claim = Values.claim(attempt.id(), wiring.client(), attempt.holder());
    return Op.on(keys(), type, claim, argument);
  }

  final Op renewal(long token) {
    return Op.renew(keys(), attempt.id(), token);
  }

  final boolean isDue(long confirmedAt, long now) {
    return now - confirmedAt >= pace.heartbeat() / 2;
  }

  private Keys keys() {
    return wiring.layout().keysOf(attempt.name());
  }
}
