package io.dmutex.redis.internal.transport;

import io.dmutex.redis.internal.config.Endpoint;
import io.dmutex.redis.internal.driver.RedisFailure;
import io.dmutex.redis.internal.driver.RedisFailure.Kind;
import java.util.List;
import java.util.function.BiConsumer;

/** One server that stores locks, with a lane for each priority. */
final class Node {
  private final Link link;

  /** WAIT holds up everything behind it, so it has a connection of its own. */
  private final Link waitLink;

  private final Lane urgent;
  private final Lane routine;
  private final Lane replicated;
  private final BiConsumer<Call, RedisFailure> onFailure;

  Node(Wiring wiring, Endpoint endpoint, BiConsumer<Call, RedisFailure> onFailure) {
    this.onFailure = onFailure;
    link = new Link(wiring, endpoint);
    waitLink = new Link(wiring, endpoint);
    urgent = new Lane(wiring, link, /* replicated= */ false, this::failed);
    routine = new Lane(wiring, link, /* replicated= */ false, this::failed);
    replicated = new Lane(wiring, waitLink, /* replicated= */ true, this::failed);
  }

  /** Connects ahead of the first call. */
  void warmUp() {
    link.whenOpen(failure -> {});
  }

  void submit(Call call) {
    Lane lane =
        switch (call.priority) {
          case URGENT -> urgent;
          case ROUTINE -> routine;
          case REPLICATED -> replicated;
        };
    lane.submit(call);
  }

  void close() {
    RedisFailure failure =
        RedisFailure.of(Kind.POSTPONED, link.heading() + "it is no longer the primary");
    List.of(urgent, routine, replicated).forEach(lane -> lane.failWaiting(failure));
    link.close();
    waitLink.close();
  }

  private void failed(Call call, RedisFailure failure) {
    onFailure.accept(call, failure);
    // After a failover behind one host name, only a new connection finds the new primary.
    if (failure.is("READONLY") || failure.is("NOAUTH")) {
      (call.priority == Call.Priority.REPLICATED ? waitLink : link).retire(failure);
    }
  }
}
