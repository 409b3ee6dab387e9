package io.dmutex.zookeeper.internal;

import io.dmutex.MutexInfo;
import io.dmutex.MutexWaiter;
import io.dmutex.spi.Holder;
import io.dmutex.zookeeper.internal.format.Layout;
import io.dmutex.zookeeper.internal.format.Marker;
import io.dmutex.zookeeper.internal.format.MinHoldRecord;
import io.dmutex.zookeeper.internal.format.NodeData;
import io.dmutex.zookeeper.internal.format.NodeName;
import io.dmutex.zookeeper.internal.marker.MarkerNode;
import io.dmutex.zookeeper.internal.minhold.MinHoldSweeper;
import io.dmutex.zookeeper.internal.queue.CuratorRecipes;
import io.dmutex.zookeeper.internal.queue.QueueRule;
import io.dmutex.zookeeper.internal.session.Pipeline;
import io.dmutex.zookeeper.internal.session.Pipeline.Content;
import io.dmutex.zookeeper.internal.session.Reply;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Finds one lock's holders or waiters, on one connection. It lists the queue, reads the minimum
 * holds, applies {@link QueueRule}, and reads the nodes that the caller wants described.
 */
final class HolderLookup {
  /** A holder. It has a node in the queue, the record of a minimum hold, or both. */
  record Held(NodeName node, MutexInfo info) {}

  /** Lists a node that may be missing. If it cannot be listed, no answer follows. */
  interface Lister {
    void children(String path, Consumer<List<String>> then);
  }

  /** What all lookups of one query share. */
  record Context(
      Layout layout, MarkerNode markerNode, long tokenFloor, Pipeline pipeline, Lister lister) {}

  private final Context context;
  private final Pipeline pipeline;
  private final String name;
  private final String lockPath;

  private final NavigableSet<NodeName> queue = new TreeSet<>();
  private final Map<NodeName, MinHoldRecord> minHolds = new HashMap<>();
  private Optional<Marker> marker = Optional.empty();
  private boolean hasSemaphore;
  private int holders;
  private int waiters;

  /** Prepares a lookup, which runs once. */
  HolderLookup(Context context, String name) {
    this.context = context;
    this.pipeline = context.pipeline();
    this.name = name;
    this.lockPath = context.layout().pathOf(name);
  }

  /** Describes those that {@code choice} picks from all holders, which come oldest first. */
  void findHolders(UnaryOperator<List<NodeName>> choice, Consumer<List<Held>> then) {
    readQueue(() -> chooseHolders(choice, then));
  }

  void findWaiters(int limit, Consumer<List<MutexWaiter>> then) {
    readQueue(
        () -> {
          Set<NodeName> present = Set.copyOf(QueueRule.holders(queue, minHolds.keySet()));
          readWaiters(
              queue.stream().filter(node -> !present.contains(node)).limit(limit).toList(), then);
        });
  }

  private void readWaiters(List<NodeName> nodes, Consumer<List<MutexWaiter>> then) {
    List<MutexWaiter> found = new ArrayList<>();
    if (nodes.isEmpty()) {
      then.accept(found);
    }
    for (NodeName node : nodes) {
      pipeline.read(
          lockPath + "/" + node,
          reply -> {
            if (reply.ok()) {
              Instant since = Instant.ofEpochMilli(reply.value().stat().getCtime());
              found.add(
                  NodeData.parse(reply.value().data())
                      .map(waiter -> waiter.describeWaiter(node.attemptId(), since, node.limit()))
                      .orElseGet(() -> MutexWaiter.foreign(since)));
            }
            if (node.equals(nodes.get(nodes.size() - 1))) {
              then.accept(found);
            }
          });
    }
  }

  private void readQueue(Runnable then) {
    // In this order, a holder that leaves meanwhile is found by its node or by its record.
    context
        .lister()
        .children(
            lockPath,
            children -> {
              children.stream().map(NodeName::new).filter(NodeName::isInQueue).forEach(queue::add);
              hasSemaphore = children.contains(CuratorRecipes.SEMAPHORE_LEASES);
              context.lister().children(minHoldsPath(), names -> readMinHolds(names, then));
            });
  }

  private void readMinHolds(List<String> names, Runnable then) {
    if (names.isEmpty()) {
      then.run();
      return;
    }
    for (String child : names) {
      pipeline.read(
          minHoldsPath() + "/" + child,
          reply -> {
            if (reply.ok()) {
              MinHoldRecord.parse(reply.value().data(), reply.value().stat())
                  .ifPresent(found -> minHolds.put(new NodeName(child), found));
            }
          });
    }
    pipeline.serverTime(
        context.layout().clockPath(),
        time -> {
          dropPassed(time);
          then.run();
        });
  }

  private void dropPassed(Reply<Long> time) {
    // An operator who may not write cannot learn the server's time. Its own decides no grant.
    long now = time.ok() ? time.value() : System.currentTimeMillis();
    Map.copyOf(minHolds)
        .forEach(
            (node, minHold) -> {
              if (minHold.hasPassedAt(now) && !queue.contains(node)) {
                minHolds.remove(node);
                if (time.ok()) {
                  MinHoldSweeper.delete(minHoldsPath() + "/" + node, pipeline, reply -> {});
                }
              }
            });
  }

  private void chooseHolders(UnaryOperator<List<NodeName>> choice, Consumer<List<Held>> then) {
    List<NodeName> present = QueueRule.holders(queue, minHolds.keySet());
    List<NodeName> all = new ArrayList<>();
    minHolds.entrySet().stream()
        .filter(entry -> !queue.contains(entry.getKey()))
        .sorted(Comparator.comparingLong(entry -> entry.getValue().token()))
        .forEach(entry -> all.add(entry.getKey()));
    all.addAll(present);
    holders = all.size();
    waiters = queue.size() - present.size();
    if (all.isEmpty() && hasSemaphore) {
      findSemaphore(then);
    } else {
      // If those chosen have all left, others may hold by now.
      read(
          choice.apply(all), then, () -> new HolderLookup(context, name).findHolders(choice, then));
    }
  }

  private void read(List<NodeName> chosen, Consumer<List<Held>> then, Runnable ifAllLeft) {
    if (chosen.isEmpty()) {
      then.accept(List.of());
      return;
    }
    context.markerNode().read(pipeline, found -> marker = found);
    List<Held> found = new ArrayList<>();
    NodeName last = chosen.get(chosen.size() - 1);
    for (NodeName node : chosen) {
      pipeline.read(
          lockPath + "/" + node,
          reply -> {
            MutexInfo info = describe(node, reply);
            if (info != null) {
              found.add(new Held(node, info.withHolders(holders)));
            }
            if (node.equals(last) && found.isEmpty()) {
              ifAllLeft.run();
            } else if (node.equals(last)) {
              then.accept(found);
            }
          });
    }
  }

  /** Returns null for a holder that has left. */
  private @Nullable MutexInfo describe(NodeName node, Reply<Content> reply) {
    MinHoldRecord minHold = minHolds.get(node);
    if (minHold != null) {
      return describe(node, minHold.holder(), minHold.since(), minHold.token())
          .withMinHoldUntil(Instant.ofEpochMilli(minHold.until()));
    }
    if (!reply.ok()) {
      return reply.missing() ? null : MutexInfo.foreign(name, waiters);
    }
    long czxid = reply.value().stat().getCzxid();
    // Clients of the first release know no marker, and add a floor that they must all agree on.
    long token =
        marker
            .filter(it -> node.isOfCurrentFormat())
            .map(it -> it.tokenOf(czxid))
            .orElse(czxid + context.tokenFloor());
    return NodeData.parse(reply.value().data())
        .map(holder -> describe(node, holder, reply.value().stat().getMtime(), token))
        .orElseGet(() -> MutexInfo.foreign(name, waiters));
  }

  private MutexInfo describe(NodeName node, Holder holder, long since, long token) {
    return holder
        .describe(name, node.attemptId(), Instant.ofEpochMilli(since), token, waiters)
        .withLimit(node.limit());
  }

  private void findSemaphore(Consumer<List<Held>> then) {
    Held foreign =
        new Held(new NodeName(CuratorRecipes.SEMAPHORE_LEASES), MutexInfo.foreign(name, 0));
    pipeline.stat(
        lockPath + "/" + foreign.node(),
        leases ->
            then.accept(CuratorRecipes.isSemaphoreInUse(leases) ? List.of(foreign) : List.of()));
  }

  private String minHoldsPath() {
    return context.layout().minHoldsOf(lockPath);
  }
}
