package io.dmutex.redis.internal.transport;

import io.dmutex.redis.internal.config.Endpoint;
import io.dmutex.redis.internal.driver.RedisFailure;
import io.dmutex.redis.internal.driver.RedisFailure.Kind;
import io.dmutex.spi.Address;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sends each call to the primary for its keys, and follows a cluster's redirections. */
public final class Router implements Topology.Listener {
  private static final Pattern REDIRECT =
      Pattern.compile("(?:MOVED|ASK) \\d+ \\[?(?<host>\\S*?)]?:(?<port>\\d{1,5})$");

  private final Wiring wiring;
  private final Topology topology;
  private final Map<Address, Node> nodes = new HashMap<>();

  /** Calls whose primary is not known yet. */
  private final Set<Call> parked = new LinkedHashSet<>();

  private Set<Address> primaries = Set.of();
  private Runnable onChange = () -> {};
  private Runnable onFailover = () -> {};
  private boolean closed;

  /** Creates a router that has not yet connected. */
  public Router(Wiring wiring, Topology topology) {
    this.wiring = wiring;
    this.topology = topology;
  }

  /** Sends a call. After {@link #close}, it is dropped. */
  public void submit(Call call) {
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

  /** Looks for a new primary: a deposed one that is cut off from its peers still renews holds. */
  public void recheck() {
    topology.recheck();
  }

  /** Closes every connection. */
  public void close() {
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
      Node node = nodes.remove(address);
      if (node != null) {
        node.close();
      }
    }
    for (Call call : takeParked()) {
      if (topology.primaryOf(call.op().slot()) == null) {
        call.caller.failed(call, RedisFailure.of(Kind.REFUSED, "no server has the lock's slot"));
      } else {
        submit(call);
      }
    }
    if (changed && !closed) {
      current.forEach(address -> nodeAt(address).warmUp());
      onChange.run();
      if (!deposed.isEmpty()) {
        onFailover.run();
      }
    }
  }

  @Override
  public void surveyFailed(RedisFailure failure) {
    takeParked().forEach(call -> call.caller.failed(call, failure));
  }

  /** Begins to connect. Calls back when the set of primaries changes, and again if one has gone. */
  void start(Runnable onChange, Runnable onFailover) {
    this.onChange = onChange;
    this.onFailover = onFailover;
    topology.start(this);
  }

  List<Endpoint> primaryEndpoints() {
    return primaries.stream().map(wiring.deployment()::server).toList();
  }

  private Node nodeAt(Address address) {
    return nodes.computeIfAbsent(
        address,
        unused ->
            new Node(
                wiring,
                wiring.deployment().server(address),
                (call, failure) -> failed(address, call, failure)));
  }

  private void failed(Address from, Call call, RedisFailure failure) {
    if (closed) {
      return;
    }
    boolean redirected = failure.is("MOVED") || failure.is("ASK");
    if (redirected && !wiring.layout().isSharded()) {
      call.caller.failed(call, RedisFailure.notACluster());
      return;
    }
    if (failure.kind() != Kind.DENIED && !failure.is("ASK") && !failure.is("TRYAGAIN")) {
      topology.refresh();
    }
    Matcher redirect = REDIRECT.matcher(failure.getMessage());
    if (!redirected || !redirect.find() || !call.mayDetour()) {
      call.caller.failed(call, failure);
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
