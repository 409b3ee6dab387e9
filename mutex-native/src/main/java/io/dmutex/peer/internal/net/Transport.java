package io.dmutex.peer.internal.net;

import io.dmutex.internal.concurrent.Scheduler;
import io.dmutex.internal.concurrent.Suspensions;
import io.dmutex.internal.config.Address;
import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.peer.internal.node.Node;
import io.dmutex.peer.internal.node.NotGrantingException;
import io.dmutex.peer.internal.view.Environment;
import io.dmutex.peer.internal.view.GroupConfig;
import io.dmutex.peer.internal.view.LeaseTiming;
import io.dmutex.peer.internal.wire.Traffic;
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
import org.jspecify.annotations.Nullable;

/**
 * A node's real environment: one connection to each peer, opened when there is something to send
 * and closed when nothing arrives. But for {@link #listen}, it is used on its event loop alone.
 */
public final class Transport implements Environment, NotGrantingException.Diagnosis {
  private static final long MIN_HANDSHAKE_TIMEOUT = Duration.ofSeconds(2).toNanos();
  private static final long MAX_HANDSHAKE_TIMEOUT = Duration.ofSeconds(5).toNanos();

  private final PeerSettings settings;
  private final LeaseTiming lease;
  private final Scheduler scheduler;
  private final Suspensions suspensions;
  private final Connector.Shared dialling;
  private final SecureRandom random = new SecureRandom();
  private final Traffic traffic = new Traffic();
  private final List<Connector> connectors = new ArrayList<>();

  /** For foreign members that are not in the list. */
  private final Map<Address, Connector> pollers = new HashMap<>();

  private final Map<Integer, Connection> connections = new HashMap<>();
  private final Queue<Connection> unflushed = new ArrayDeque<>();
  private final Connection.Owner events = new Events();

  /** What each member had when it was last reached. A guest's own list may be shorter. */
  private final Map<Integer, GroupConfig> reached = new HashMap<>();

  private final Node node;
  private volatile @Nullable ListeningSocket listening;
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
      GroupConfig config,
      LeaseTiming lease,
      Suspensions suspensions,
      LoopScheduler scheduler,
      Executor lookups,
      Router router,
      Function<Transport, Node> newNode) {
    this.settings = settings;
    this.lease = lease;
    this.scheduler = scheduler;
    this.suspensions = suspensions;
    node = newNode.apply(this);
    long timeout =
        Math.min(Math.max(lease.silence(), MIN_HANDSHAKE_TIMEOUT), MAX_HANDSHAKE_TIMEOUT);
    Handshake.Local local = new Handshake.Local(config, settings.secrets, node, scheduler, timeout);
    dialling = new Connector.Shared(scheduler, lookups, router, settings.tls, local, lease.tick());
    for (Address member : settings.members()) {
      int slot = connectors.size();
      connectors.add(new Connector(member, dialling, agreement -> reached(slot, agreement)));
    }
  }

  /** Returns the node. */
  public Node node() {
    return node;
  }

  /** Returns the count of what was sent. */
  public Traffic traffic() {
    return traffic;
  }

  /** Returns the list that the slots of the node's view refer to; empty if that is not known. */
  public List<Address> groupList() {
    GroupConfig ofHost = settings.isMember() ? dialling.local().config() : reached.get(node.host());
    return ofHost == null ? List.of() : ofHost.members();
  }

  /** Binds a member's port, or throws. It accepts on that executor until interrupted. */
  public void listen(Executor accepting) {
    if (settings.listen != null) {
      Acceptor acceptor = new Acceptor(settings, dialling.local(), () -> guests, this::accepted);
      listening = acceptor.bind(settings.listen, dialling.scheduler().loop());
      accepting.execute(listening);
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

  /**
   * Tells the node's foreign members that it has left. The future completes when each has been
   * tried.
   */
  public CompletableFuture<Void> pollOneLastTime() {
    // A try that is under way may already have said otherwise, so each gets a connector of its own.
    return CompletableFuture.allOf(
        node.foreignAddresses().stream()
            .map(address -> newPoller(address).dial())
            .toArray(CompletableFuture<?>[]::new));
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
    return scheduler.now();
  }

  @Override
  public long wallMicros() {
    return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
  }

  @Override
  public long suspended() {
    return suspensions.totalNanos();
  }

  @Override
  public void after(long nanos, Runnable action) {
    scheduler.after(nanos, action);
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
          scheduler.execute(this::flush);
        }
        unflushed.add(connection);
      }
      traffic.count(message, connection.write(message));
    } else if (peer < connectors.size() && !finished) {
      connectors.get(peer).dial();
    }
  }

  @Override
  public void poll(Address address) {
    if (!finished && !settings.members().contains(address)) {
      pollers.computeIfAbsent(address, this::newPoller).dial();
    }
  }

  @Override
  public NotGrantingException explain(String symptom) {
    StringBuilder text = new StringBuilder(symptom);
    int refusals = 0;
    for (int slot = 0; slot < connectors.size(); slot++) {
      ConnectFailure failure = connectors.get(slot).failure();
      if (failure != null && !connections.containsKey(slot)) {
        text.append("; ").append(settings.members().get(slot)).append(' ').append(failure.text());
        refusals += failure.lasting() ? 1 : 0;
      }
    }
    // Waiting is of no use once those that refuse leave no majority.
    return new NotGrantingException(
        text.toString(), /* lasting= */ 2 * refusals >= connectors.size());
  }

  private void flush() {
    while (!unflushed.isEmpty()) {
      unflushed.remove().flush();
    }
  }

  /** Whoever agrees with this member there is in its list, under another name. */
  private Connector newPoller(Address address) {
    return new Connector(
        address, dialling, agreement -> reached(agreement.theirs().slot(), agreement));
  }

  private @Nullable ConnectFailure reached(int slot, Handshake.Agreement agreement) {
    GroupConfig theirs = agreement.theirs();
    if (settings.isMember() && theirs.slot() != slot) {
      return ConnectFailure.lasting("answers as " + theirs.self());
    }
    reached.put(slot, theirs);
    reached.keySet().removeIf(other -> other != slot && isUnreachable(other));
    // Groups whose lists overlap exclude each other, so a guest may session whichever is granting.
    if (!reached.values().stream().allMatch(theirs::overlaps)) {
      return ConnectFailure.lasting(
          "has the list "
              + GroupConfig.format(theirs.members())
              + ", unlike another that this guest names");
    }
    attach(new Connection(agreement, slot, theirs.members().size(), scheduler, events));
    return null;
  }

  private boolean isUnreachable(int slot) {
    ConnectFailure failure = connectors.get(slot).failure();
    return failure != null && !failure.lasting();
  }

  private void accepted(Handshake.Agreement agreement) {
    int peer = agreement.theirs().isMember() ? agreement.theirs().slot() : nextGuest();
    attach(new Connection(agreement, peer, connectors.size(), scheduler, events));
  }

  private int nextGuest() {
    do {
      lastGuest = Math.max(lastGuest + 1, connectors.size());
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
    if (connection.peer < connectors.size()) {
      connectors.get(connection.peer).connected();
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
        guests -= connection.peer < connectors.size() ? 0 : 1;
        node.connectionChanged(connection.peer);
      }
    }
  }
}
