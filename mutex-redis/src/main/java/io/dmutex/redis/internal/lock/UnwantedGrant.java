package io.dmutex.redis.internal.lock;

import io.dmutex.redis.internal.driver.RedisFailure;
import io.dmutex.redis.internal.script.Hint;
import io.dmutex.redis.internal.script.Op;
import io.dmutex.redis.internal.script.Values;
import io.dmutex.redis.internal.transport.Call;
import io.dmutex.redis.internal.transport.Reply;
import io.dmutex.redis.internal.transport.Wiring;
import io.dmutex.spi.Holder;
import org.jspecify.annotations.Nullable;

/**
 * Gives back a lock that was handed to an attempt that has ended. That happens when a request from
 * an abandoned connection reaches the server after the withdrawal did.
 */
record UnwantedGrant(Wiring wiring, Hint hint) implements Seat.Owner {
  static void giveBack(Store store, Hint hint) {
    new Seat(store, new UnwantedGrant(store.wiring(), hint)).leaveUnasked();
  }

  @Override
  public Op leaveOp() {
    String claim = Values.claim(hint.id(), wiring.client(), new Holder("", 0, ""));
    return Op.on(wiring.layout().keysOf(hint.name()), Op.Type.LEAVE, claim, "");
  }

  @Override
  public @Nullable Call nextCall(Seat seat) {
    return null;
  }

  @Override
  public void answered(Seat seat, Op op, Reply reply) {}

  @Override
  public void failed(Seat seat, RedisFailure failure, int failures) {}

  @Override
  public void left(Seat seat, Seat.Departure departure) {}
}
