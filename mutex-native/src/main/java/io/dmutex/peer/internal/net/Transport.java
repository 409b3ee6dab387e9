package io.dmutex.peer.internal.net;

import static io.dmutex.peer.internal.wire.Handshakes.GUEST;

import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.peer.internal.node.Node;
import io.dmutex.peer.internal.node.Trouble;
import io.dmutex.peer.internal.view.Environment;
import io.dmutex.peer.internal.view.Lease;
import io.dmutex.peer.internal.wire.Handshakes.Terms;
import io.dmutex.peer.internal.wire.Traffic;
import io.dmutex.spi.Address;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A node's real surroundings: one connection to each peer, opened when there is something to send
 * and closed when nothing arrives. But for {@link #listen}, it is used on its event loop alone.
 */
public final class Transport implements Environment, Trouble.Diagnosis {
  private static final long LEAST_PATIENCE = Duration.ofSeconds(2).toNanos();
  private static final long MOST_PATIENCE = Duration.ofSeconds(5).toNanos();

  private final PeerSettings settings;
  private final Lease lease;
  private final EventLoop loop;
  private final Handshake.Credentials credentials;
  private final SecureRandom random = new SecureRandom();
  private final Traffic traffic = new Traffic();
  private final List<Dialler> diallers = new ArrayList<>();
  private final Map<Integer, Connection> connections = new HashMap<>();
  private final Queue<Connection> unflushed = new ArrayDeque<>();
  private final Connection.Owner events = new Events();

  /** The list that each member had when it was last reached. A guest's own may be shorter. */
  private final Map<Integer, List<Address>> lists = new HashMap<>();

  private final Node node;
  private volatile @Nullable Channel listening;
  private int lastGuest;
  private int guests;
  private boolean reading;
  private boolean finished;

  /**
   * Creates the transport and its node.
   *
   * @param lookups runs name lookups, which block
   */
  public Transport(
      PeerSettings settings,
      Lease lease,
      EventLoop loop,
      Executor lookups,
      Router router,
      Function<Transport, Node> program) {
    this.settings = settings;
    this.lease = lease;
    this.loop = loop;
    List<Address> list = settings.isMember() ? settings.members() : List.of();
    Terms terms =
        new Terms(settings.scheme(), Duration.ofNanos(lease.length()), list, settings.slot());
    long patience = Math.min(Math.max(lease.silence(), LEAST_PATIENCE), MOST_PATIENCE);
    credentials = new Handshake.Credentials(terms, settings.secret, patience);
    Dialler.Shared shared =
        new Dialler.Shared(loop, lookups, router, settings.tls, credentials, lease.tick());
    for (Address member : settings.members()) {
      int slot = diallers.size();
      diallers.add(
          new Dialler(member, shared, (channel, theirs) -> reached(slot, channel, theirs)));
    }
    node = program.apply(this);
  }

  /** Returns the node. */
  public Node node() {
    return node;
  }

  /** Returns the count of what was sent. */
  public Traffic traffic() {
    return traffic;
  }

  /** Returns the list that the slots of a view refer to. */
  public List<Address> groupList() {
    return settings.isMember()
        ? settings.members()
        : connections.keySet().stream()
            .flatMap(slot -> Stream.ofNullable(lists.get(slot)))
            .findAny()
            .orElse(List.of());
  }

  /** Binds a member's port, or throws. */
  public void listen() {
    if (settings.listen != null) {
      Listener listener = new Listener(settings, credentials, () -> guests, this::accepted);
      listening = listener.bind(settings.listen, loop);
    }
  }

  /** Closes connections that have fallen silent, and lets the node's time pass. */
  public void tick() {
    long now = now();
    connections.values().stream()
        .filter(connection -> connection.silentFor(now) > lease.idle())
        .toList()
        .forEach(Connection::close);
    node.tick();
  }

  /** Sends what is left and nothing more. The future completes when every peer has hung up. */
  public CompletableFuture<Void> finish() {
    finished = true;
    if (listening != null) {
      listening.close(); // A loop that is ending would log each connection that it accepts.
    }
    List<CompletableFuture<Void>> closed = new ArrayList<>();
    for (Connection connection : List.copyOf(connections.values())) {
      CompletableFuture<Void> one = new CompletableFuture<>();
      connection.finish().addListener(done -> one.complete(null));
      closed.add(one);
    }
    return CompletableFuture.allOf(closed.toArray(CompletableFuture<?>[]::new));
  }

  @Override
  public long now() {
    return System.nanoTime();
  }

  @Override
  public long wallMicros() {
    return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
  }

  @Override
  public long random() {
    return random.nextLong();
  }

  @Override
  public void send(int peer, Message message) {
    Connection connection = connections.get(peer);
    if (connection != null && connection.isOpen()) {
      if (!connection.hasUnflushed()) {
        if (unflushed.isEmpty() && !reading) {
          loop.execute(this::flush);
        }
        unflushed.add(connection);
      }
      traffic.count(message, connection.write(message));
    } else if (peer < diallers.size() && !finished) {
      diallers.get(peer).dial();
    }
  }

  @Override
  public Trouble explain(String symptom) {
    StringBuilder text = new StringBuilder(symptom);
    int refusals = 0;
    for (int slot = 0; slot < diallers.size(); slot++) {
      Failure failure = diallers.get(slot).failure();
      if (failure != null && !connections.containsKey(slot)) {
        text.append("; ").append(settings.members().get(slot)).append(' ').append(failure.text());
        refusals += failure.lasting() ? 1 : 0;
      }
    }
    // Waiting is of no use once those that refuse leave no majority.
    return new Trouble(text.toString(), /* lasting= */ 2 * refusals >= diallers.size());
  }

  private void flush() {
    while (!unflushed.isEmpty()) {
      unflushed.remove().flush();
    }
  }

  private @Nullable Failure reached(int slot, Channel channel, Terms theirs) {
    if (settings.isMember() && theirs.slot() != slot) {
      return Failure.lasting("answers as " + theirs.members().get(theirs.slot()));
    }
    lists.put(slot, theirs.members());
    lists.keySet().removeIf(other -> other != slot && isUnreachable(other));
    if (lists.values().stream().anyMatch(list -> !list.equals(theirs.members()))) {
      return Failure.lasting(
          "has the list "
              + PeerSettings.format(theirs.members())
              + ", unlike another that this guest names");
    }
    attach(new Connection(channel, slot, /* dialled= */ true, theirs.members().size(), events));
    return null;
  }

  private boolean isUnreachable(int slot) {
    Failure failure = diallers.get(slot).failure();
    return failure != null && !failure.lasting();
  }

  private void accepted(Channel channel, Terms theirs) {
    int peer = theirs.slot() == GUEST ? nextGuest() : theirs.slot();
    attach(new Connection(channel, peer, /* dialled= */ false, diallers.size(), events));
  }

  private int nextGuest() {
    do {
      lastGuest = Math.max(lastGuest + 1, diallers.size());
    } while (connections.containsKey(lastGuest));
    guests++;
    return lastGuest;
  }

  private void attach(Connection connection) {
    connection.start();
    Connection old = connections.get(connection.peer);
    if (finished || (old != null && old.isOpen() && isPreferred(old) && !isPreferred(connection))) {
      connection.close();
      return;
    }
    connections.put(connection.peer, connection);
    if (old != null) {
      old.close();
    }
    if (connection.peer < diallers.size()) {
      diallers.get(connection.peer).connected();
    }
    node.connectionChanged(connection.peer);
  }

  /** When two members dial each other at once, both keep what the earlier in the list dialled. */
  private boolean isPreferred(Connection connection) {
    return connection.dialled == (settings.slot() < connection.peer);
  }

  private final class Events implements Connection.Owner {
    @Override
    public void received(Connection connection, Message message) {
      reading = true;
      node.receive(connection.peer, message);
    }

    @Override
    public void readAll() {
      reading = false;
      flush();
    }

    @Override
    public void closed(Connection connection) {
      readAll();
      if (connections.remove(connection.peer, connection) && !finished) {
        guests -= connection.peer < diallers.size() ? 0 : 1;
        node.connectionChanged(connection.peer);
      }
    }
  }
}
