package io.dmutex.redis.internal.transport;

import io.dmutex.internal.config.Address;
import io.dmutex.internal.lease.Callback;
import io.dmutex.internal.lease.Pending;
import io.dmutex.internal.lease.StoreFailure.Kind;
import io.dmutex.internal.lease.StoreRequest.Priority;
import io.dmutex.redis.internal.config.Endpoint;
import io.dmutex.redis.internal.driver.RedisFailure;
import io.dmutex.redis.internal.script.Op;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Sends each call to the primary for its keys, and follows a cluster's redirections. */
public final class Router implements Topology.Listener {
  private static final Pattern REDIRECT =
      Pattern.compile("(?:MOVED|ASK) \\d+ \\[?(?<host>\\S*?)]?:(?<port>\\d{1,5})$");

  /** Hears how the store changes. */
  interface Listener {
    /** Reports that the primaries are known, or are others now. */
    void primariesChanged();

    /** Reports that a primary's marker has been read for the first time. */
    void markerSeen();

    /** Reports that a primary has been replaced or is in doubt, so that any key may be gone. */
    void mayHaveForgotten();
  }

  private final ClientContext context;
  private final Topology topology;
  private final Markers markers;
  private final Map<Address, Node> nodes = new HashMap<>();

  /** Calls whose primary is not known yet. */
  private final Set<Call> parked = new LinkedHashSet<>();

  private Set<Address> primaries = Set.of();
  private @Nullable Listener listener;
  private boolean closed;

  /** Creates a router that has not yet connected. */
  public Router(ClientContext context, Topology topology) {
    this.context = context;
    this.topology = topology;
    markers =
        new Markers(
            context,
            topology,
            first -> tell(first ? Listener::markerSeen : Listener::mayHaveForgotten));
  }

  /** Sends an operation. After {@link #close}, it is dropped. */
  public Pending send(Op op, Priority priority, Callback<Answer> callback) {
    Call call = new Call(op, priority, callback);
    submit(call);
    return call;
  }

  private void submit(Call call) {
    if (closed) {
      return;
    }
    Address primary = topology.primaryOf(call.op().slot());
    if (primary == null) {
      call.waitIn(parked);
      topology.refresh();
    } else {
      nodeAt(primary).submit(call);
    }
  }

  /** Returns one slot of each known primary. */
  public List<Integer> shards() {
    return List.copyOf(topology.primaries().values());
  }

  /** Returns what the client knows of the primaries' memory. */
  public Markers markers() {
    return markers;
  }

  /** Looks for a new primary: a deposed one that is cut off from its peers still renews holds. */
  void recheck() {
    topology.recheck();
  }

  /** Closes every connection. */
  void close() {
    closed = true;
    topology.close();
    List.copyOf(nodes.values()).forEach(Node::close);
  }

  @Override
  public void surveyed() {
    Set<Address> current = Set.copyOf(topology.primaries().keySet());
    Set<Address> deposed = new HashSet<>(primaries);
    deposed.removeAll(current);
    boolean changed = !current.equals(primaries);
    primaries = current;
    for (Address address : deposed) {
      markers.forget(address);
      Node node = nodes.remove(address);
      if (node != null) {
        node.close();
      }
    }
    for (Call call : takeParked()) {
      if (topology.primaryOf(call.op().slot()) == null) {
        call.fail(RedisFailure.of(Kind.REFUSED, "no server has the lock's slot"));
      } else {
        submit(call);
      }
    }
    if (changed && !closed) {
      current.forEach(address -> nodeAt(address).warmUp());
      tell(Listener::primariesChanged);
      if (!deposed.isEmpty()) {
        tell(Listener::mayHaveForgotten);
      }
    }
  }

  @Override
  public void surveyFailed(RedisFailure failure) {
    takeParked().forEach(call -> call.fail(failure));
  }

  /** Begins to connect. */
  void start(Listener listener) {
    this.listener = listener;
    topology.start(this);
  }

  List<Endpoint> primaryEndpoints() {
    return primaries.stream().map(context.deployment()::server).toList();
  }

  private Node nodeAt(Address address) {
    return nodes.computeIfAbsent(
        address,
        unused -> {
          Endpoint endpoint = context.deployment().server(address);
          return new Node(
              context,
              endpoint,
              new Markers.Entry(markers, address, endpoint.isLocal()),
              (call, failure) -> failed(address, call, failure));
        });
  }

  private void tell(Consumer<Listener> news) {
    if (listener != null && !closed) {
      news.accept(listener);
    }
  }

  private void failed(Address from, Call call, RedisFailure failure) {
    if (closed) {
      return;
    }
    boolean redirected = failure.is("MOVED") || failure.is("ASK");
    if (redirected && !context.layout().isSharded()) {
      call.fail(RedisFailure.notACluster());
      return;
    }
    if (failure.kind() != Kind.DENIED && !failure.is("ASK") && !failure.is("TRYAGAIN")) {
      topology.refresh();
    }
    Matcher redirect = REDIRECT.matcher(failure.getMessage());
    if (!redirected || !redirect.find() || !call.mayRedirect()) {
      call.fail(failure);
      return;
    }
    // A node that knows no address of its own leaves the host out.
    String host = redirect.group("host");
    Address target =
        new Address(host.isEmpty() ? from.host() : host, Integer.parseInt(redirect.group("port")));
    call.asking = failure.is("ASK");
    if (!call.asking) {
      topology.moved(call.op().slot(), target);
    }
    nodeAt(target).submit(call);
  }

  private List<Call> takeParked() {
    List<Call> calls = new ArrayList<>(parked);
    parked.clear();
    return calls;
  }
}
