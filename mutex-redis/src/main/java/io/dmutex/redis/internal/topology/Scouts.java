package io.dmutex.redis.internal.topology;

import io.dmutex.redis.internal.config.Endpoint;
import io.dmutex.redis.internal.driver.Command;
import io.dmutex.redis.internal.driver.Result;
import io.dmutex.redis.internal.transport.Link;
import io.dmutex.redis.internal.transport.Wiring;
import io.dmutex.spi.Address;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Puts the same questions to several servers, again and again, but not too often. */
final class Scouts {
  private final Wiring wiring;
  private final List<Command> questions;
  private final Function<Address, Endpoint> endpoints;
  private final Supplier<List<Address>> targets;
  private final BiConsumer<Address, List<Result>> onResults;
  private final Map<Address, Link> links = new HashMap<>();
  private final Set<Address> asked = new HashSet<>();
  private long notBefore = System.nanoTime();
  private boolean planned;
  private boolean closed;

  Scouts(
      Wiring wiring,
      List<Command> questions,
      Function<Address, Endpoint> endpoints,
      Supplier<List<Address>> targets,
      BiConsumer<Address, List<Result>> onResults) {
    this.wiring = wiring;
    this.questions = questions;
    this.endpoints = endpoints;
    this.targets = targets;
    this.onResults = onResults;
  }

  void askSoon() {
    if (!planned && !closed) {
      planned = true;
      wiring.loop().after(notBefore - System.nanoTime(), this::askNow);
    }
  }

  /** Tells whether every server that was asked has answered or failed. */
  boolean areAllBack() {
    return asked.isEmpty();
  }

  void close() {
    closed = true;
    links.values().forEach(Link::close);
  }

  private void askNow() {
    planned = false;
    notBefore = System.nanoTime() + wiring.pace().retryDelay();
    if (closed) {
      return;
    }
    // One that is slow to answer must not keep the others from being asked again.
    for (Address address : targets.get().stream().filter(asked::add).toList()) {
      Link link = links.computeIfAbsent(address, at -> new Link(wiring, endpoints.apply(at)));
      link.ask(
          questions,
          results -> {
            asked.remove(address);
            if (!closed) {
              onResults.accept(address, results);
            }
          });
    }
  }
}
