package io.dmutex.redis.internal.transport;

import io.dmutex.internal.config.Address;
import io.dmutex.redis.internal.script.Marker;
import io.dmutex.redis.internal.script.ServerView;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The marker that a client last saw on each of a store's primaries. It shows it with every request,
 * so that a server that has lost it learns what it has forgotten.
 */
public final class Markers {
  /** Hears of a marker that differs from the last in its doubt. */
  interface Listener {
    void markerChanged(boolean first);
  }

  private final ClientContext context;
  private final Topology topology;
  private final Listener listener;

  /** A primary's successor has the same slots, and so the same state key. */
  private final Map<Integer, Marker> byHome = new HashMap<>();

  /** For when resharding gives a primary another highest slot. */
  private final Map<Address, Marker> byServer = new HashMap<>();

  private long changedAt = System.nanoTime();

  Markers(ClientContext context, Topology topology, Listener listener) {
    this.context = context;
    this.topology = topology;
    this.listener = listener;
  }

  /** Returns the marker of a store that has one primary. */
  public Marker only() {
    return byHome.getOrDefault(0, Marker.NONE);
  }

  /** Returns when the client last heard of a doubt that it did not know. */
  public long changedAt() {
    return changedAt;
  }

  /** Returns what to tell a server with an operation in that slot. */
  ServerView of(Address server, boolean loopback, int slot) {
    // A node that is importing its first slot has no other.
    int home = topology.primaries().getOrDefault(server, slot);
    Marker marker = byHome.get(home);
    return new ServerView(
        home,
        marker != null ? marker : byServer.getOrDefault(server, Marker.NONE),
        loopback,
        context.tokenFloor().get());
  }

  /** Takes in a run's news, and returns the marker that held for the run. */
  Marker update(Address server, ServerView sent, List<?> news, long sentAt) {
    if (news.isEmpty()) {
      return sent.marker();
    }
    Marker marker = Marker.read(news, sentAt, System.nanoTime());
    Marker last = byHome.getOrDefault(sent.home(), sent.marker());
    byHome.put(sent.home(), marker);
    byServer.put(server, marker);
    context.tokenFloor().accumulateAndGet(marker.floor().height(), Math::max);
    if (!marker.doubt().id().equals(last.doubt().id())) {
      changedAt = System.nanoTime();
      context.scheduler().execute(() -> listener.markerChanged(!last.isKnown()));
    }
    return marker;
  }

  void forget(Address server) {
    byServer.remove(server);
  }

  /** One server's entry. */
  record Entry(Markers markers, Address server, boolean loopback) {
    ServerView forSlot(int slot) {
      return markers.of(server, loopback, slot);
    }

    Marker update(ServerView sent, List<?> news, long sentAt) {
      return markers.update(server, sent, news, sentAt);
    }
  }
}
