package io.dmutex.redis.internal.topology;

import io.dmutex.internal.config.Address;
import io.dmutex.internal.lease.StoreFailure.Kind;
import io.dmutex.redis.internal.config.Deployment;
import io.dmutex.redis.internal.driver.Command;
import io.dmutex.redis.internal.driver.RedisFailure;
import io.dmutex.redis.internal.driver.Result;
import io.dmutex.redis.internal.script.Layout;
import io.dmutex.redis.internal.transport.ClientContext;
import io.dmutex.redis.internal.transport.Topology;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A cluster's map of slots, according to the nodes that have seen its latest election. */
public final class ClusterSlots implements Topology {
  private static final int NODES_ASKED = 3;
  private static final Pattern BLOCKED = Pattern.compile("not allowed|unknown command|unsupported");
  private static final Pattern EPOCH = Pattern.compile("cluster_current_epoch:(\\d{1,18})");

  private final Deployment deployment;
  private final TopologyPoller poller;
  private final @Nullable Address[] owners = new Address[Layout.SLOTS];
  private Map<Address, Integer> primaries = Map.of();
  private Set<Address> members = Set.of();
  private @Nullable Listener listener;
  private long epoch;
  private long readAt = System.nanoTime();

  /** Creates a topology that has not yet asked. */
  public ClusterSlots(ClientContext context) {
    deployment = context.deployment();
    poller =
        new TopologyPoller(
            context,
            node -> List.of(Command.of("CLUSTER", "INFO"), Command.of("CLUSTER", "SLOTS")),
            deployment::server,
            this::someNodes,
            this::hear);
  }

  @Override
  public void start(Listener listener) {
    this.listener = listener;
    poller.askSoon();
  }

  @Override
  public @Nullable Address primaryOf(int slot) {
    return owners[slot];
  }

  @Override
  public Map<Address, Integer> primaries() {
    return primaries;
  }

  @Override
  public void refresh() {
    poller.askSoon();
  }

  @Override
  public void recheck() {
    refresh();
  }

  @Override
  public void moved(int slot, Address primary) {
    owners[slot] = primary;
  }

  @Override
  public void close() {
    poller.close();
  }

  private List<Address> someNodes() {
    if (members.isEmpty()) {
      return deployment.addresses();
    }
    Set<Address> known = new LinkedHashSet<>(members);
    known.addAll(deployment.addresses());
    List<Address> nodes = new ArrayList<>(known);
    Collections.shuffle(nodes);
    poller.keepOnly(known);
    return nodes.subList(0, Math.min(NODES_ASKED, nodes.size()));
  }

  private void hear(Address node, List<Result> results) {
    if (listener == null) {
      return;
    }
    Result result = results.get(1);
    RedisFailure failure = result.failure();
    if (failure == null && !result.values().isEmpty()) {
      // A primary that is cut off from the cluster does not know that it has been replaced.
      long theirs = epochIn(results.get(0));
      if (theirs >= epoch || System.nanoTime() - readAt > MEMORY_NANOS) {
        epoch = theirs;
        readAt = System.nanoTime();
        read(node, result.values());
      }
      listener.surveyed();
    } else if (poller.areAllBack()) {
      listener.surveyFailed(
          failure != null
              ? explained(failure)
              : RedisFailure.of(Kind.REFUSED, "no slot is assigned yet"));
    }
  }

  private static RedisFailure explained(RedisFailure failure) {
    boolean blocked = failure.kind() == Kind.DENIED && BLOCKED.matcher(failure.getMessage()).find();
    return blocked
        ? failure.between("", " (CLUSTER SLOTS is refused; " + RedisFailure.ONE_SLOT_ADVICE + ")")
        : failure;
  }

  /** Each range is its first slot, its last, its primary, and then its replicas. */
  private void read(Address source, List<?> ranges) {
    Map<Address, Integer> found = new HashMap<>();
    Set<Address> all = new LinkedHashSet<>();
    Arrays.fill(owners, null);
    for (Object item : ranges) {
      List<?> range = (List<?>) item;
      int first = ((Long) range.get(0)).intValue();
      int last = ((Long) range.get(1)).intValue();
      List<Address> nodes =
          range.subList(2, range.size()).stream().map(node -> addressIn(node, source)).toList();
      Arrays.fill(owners, first, last + 1, nodes.get(0));
      found.merge(nodes.get(0), last, Math::max);
      all.addAll(nodes);
    }
    primaries = found;
    members = all;
  }

  private static long epochIn(Result info) {
    Matcher field = EPOCH.matcher(info.values().isEmpty() ? "" : Result.text(info.values().get(0)));
    return field.find() ? Long.parseLong(field.group(1)) : 0;
  }

  private static Address addressIn(Object node, Address source) {
    List<?> fields = (List<?>) node;
    String host = Result.text(fields.get(0));
    return new Address(host.isEmpty() ? source.host() : host, ((Long) fields.get(1)).intValue());
  }
}
