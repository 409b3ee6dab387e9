package io.dmutex.redis.internal.topology;

import io.dmutex.internal.config.Address;
import io.dmutex.redis.internal.config.Endpoint;
import io.dmutex.redis.internal.driver.Command;
import io.dmutex.redis.internal.driver.Result;
import io.dmutex.redis.internal.transport.ClientContext;
import io.dmutex.redis.internal.transport.ServerConnection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Puts questions to several servers, again and again, but not too often. */
final class TopologyPoller {
  private final ClientContext context;
  private final Function<Address, List<Command>> questions;
  private final Function<Address, Endpoint> endpoints;
  private final Supplier<List<Address>> targets;
  private final BiConsumer<Address, List<Result>> onResults;
  private final Map<Address, ServerConnection> connections = new HashMap<>();
  private final Set<Address> asked = new HashSet<>();
  private long notBefore = System.nanoTime();
  private boolean planned;
  private boolean closed;

  TopologyPoller(
      ClientContext context,
      Function<Address, List<Command>> questions,
      Function<Address, Endpoint> endpoints,
      Supplier<List<Address>> targets,
      BiConsumer<Address, List<Result>> onResults) {
    this.context = context;
    this.questions = questions;
    this.endpoints = endpoints;
    this.targets = targets;
    this.onResults = onResults;
  }

  void askSoon() {
    if (!planned && !closed) {
      planned = true;
      context.scheduler().after(notBefore - System.nanoTime(), this::askNow);
    }
  }

  /** Tells whether every server that was asked has answered or failed. */
  boolean areAllBack() {
    return asked.isEmpty();
  }

  /** Closes the connections to servers that are not among these. */
  void keepOnly(Set<Address> known) {
    for (Address address : List.copyOf(connections.keySet())) {
      if (!known.contains(address) && !asked.contains(address)) {
        Objects.requireNonNull(connections.remove(address)).close();
      }
    }
  }

  void close() {
    closed = true;
    connections.values().forEach(ServerConnection::close);
  }

  private void askNow() {
    planned = false;
    notBefore = System.nanoTime() + context.intervals().retryDelay();
    if (closed) {
      return;
    }
    // One that is slow to answer must not keep the others from being asked again.
    for (Address address : targets.get().stream().filter(asked::add).toList()) {
      ServerConnection connection =
          connections.computeIfAbsent(
              address, at -> new ServerConnection(context, endpoints.apply(at)));
      connection.ask(
          questions.apply(address),
          results -> {
            asked.remove(address);
            if (!closed) {
              onResults.accept(address, results);
            }
          });
    }
  }
}
