package io.dmutex.zookeeper.internal;

import io.dmutex.MutexInfo;
import io.dmutex.MutexUnavailableException;
import io.dmutex.internal.text.Names;
import io.dmutex.spi.Holder;
import io.dmutex.zookeeper.internal.connection.CuratorClient;
import io.dmutex.zookeeper.internal.format.Layout;
import io.dmutex.zookeeper.internal.format.Marker;
import io.dmutex.zookeeper.internal.format.NodeData;
import io.dmutex.zookeeper.internal.format.NodeName;
import io.dmutex.zookeeper.internal.marker.MarkerNode;
import io.dmutex.zookeeper.internal.queue.CuratorRecipes;
import io.dmutex.zookeeper.internal.queue.Limits;
import io.dmutex.zookeeper.internal.session.Pipeline;
import io.dmutex.zookeeper.internal.session.Pipeline.Content;
import io.dmutex.zookeeper.internal.session.Session;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/** Answers the operator's queries. A query cut off by an outage is asked again from the top. */
final class Admin {
  private static final int INSPECTED_AT_ONCE = 64;

  // The names under the root must fit one reply: 1 MiB for a borrowed client, 64 MiB for ours.
  private static final int MAX_NAMES_IF_SHARED = 10_000;
  private static final int MAX_NAMES = 500_000;

  private record Held(String nodePath, boolean revocable, MutexInfo info) {}

  private final Session session;
  private final Layout layout;
  private final MarkerNode markerNode;
  private final long tokenFloor;
  private final int maxNames;
  private final Set<Query<?>> open = new LinkedHashSet<>();

  Admin(CuratorClient client, Session session, Layout layout, long tokenFloor) {
    this.session = session;
    this.layout = layout;
    this.markerNode = new MarkerNode(client, layout);
    this.tokenFloor = tokenFloor;
    this.maxNames = client.isShared() ? MAX_NAMES_IF_SHARED : MAX_NAMES;
  }

  CompletableFuture<Optional<MutexInfo>> inspect(String name) {
    return new Query<Optional<MutexInfo>>() {
      @Override
      void ask(Pipeline pipeline) {
        findHolder(name, pipeline, held -> answer.complete(held.map(Held::info)));
      }
    }.submit();
  }

  CompletableFuture<List<MutexInfo>> list(String prefix, int limit) {
    return new Query<List<MutexInfo>>() {
      @Override
      void ask(Pipeline pipeline) {
        children(
            layout.root(),
            maxNames,
            pipeline,
            children -> {
              List<String> names =
                  children.stream()
                      .flatMap(child -> Layout.nameOf(child).stream())
                      .filter(name -> name.startsWith(prefix))
                      .sorted()
                      .toList();
              inspectSome(names.iterator(), new ArrayList<>(), pipeline);
            });
      }

      private void inspectSome(Iterator<String> names, List<MutexInfo> found, Pipeline pipeline) {
        if (!names.hasNext() || found.size() >= limit || answer.isDone()) {
          answer.complete(List.copyOf(found.subList(0, Math.min(limit, found.size()))));
          return;
        }
        Set<String> asked = new LinkedHashSet<>();
        while (names.hasNext() && asked.size() < INSPECTED_AT_ONCE) {
          asked.add(names.next());
        }
        for (String name : List.copyOf(asked)) {
          findHolder(
              name,
              pipeline,
              held -> {
                held.map(Held::info).ifPresent(found::add);
                asked.remove(name);
                if (asked.isEmpty()) {
                  inspectSome(names, found, pipeline);
                }
              });
        }
      }
    }.submit();
  }

  CompletableFuture<Boolean> breakHold(String name, String holdId) {
    return new Query<Boolean>() {
      private boolean writeMayHaveRun;

      @Override
      void ask(Pipeline pipeline) {
        findHolder(
            name,
            pipeline,
            held ->
                held.filter(it -> !it.info().isForeign() && it.info().holdId().equals(holdId))
                    .ifPresentOrElse(
                        it -> revoke(it, pipeline), () -> answer.complete(writeMayHaveRun)));
      }

      // The first node stays first until it is gone, so this cannot hit a waiter.
      private void revoke(Held held, Pipeline pipeline) {
        if (!held.revocable()) {
          answer.completeExceptionally(cannotRevoke(held.info()));
        }
        if (answer.isDone()) {
          return;
        }
        boolean ranBefore = writeMayHaveRun;
        writeMayHaveRun = true;
        MutexInfo info = held.info();
        pipeline.write(
            held.nodePath(),
            NodeData.revoked(new Holder(info.host(), info.pid(), info.label())),
            reply -> {
              if (reply.ok()) {
                // A new holder watches only the marker, and reads its node when that changes.
                markerNode.touch(pipeline, () -> answer.complete(true));
              } else if (reply.missing()) {
                answer.complete(ranBefore);
              } else {
                answer.completeExceptionally(reply.refusal("write " + held.nodePath()));
              }
            });
      }
    }.submit();
  }

  /** Returns the floor that this client's tokens would have now: the root's, or else its own. */
  CompletableFuture<Long> tokenFloor() {
    return new Query<Long>() {
      @Override
      void ask(Pipeline pipeline) {
        markerNode.read(
            pipeline,
            marker -> answer.complete(Math.max(tokenFloor, marker.map(Marker::floor).orElse(0L))));
      }
    }.submit();
  }

  void resumed(Pipeline pipeline) {
    List.copyOf(open).forEach(query -> query.start(pipeline));
  }

  private abstract class Query<T> {
    final CompletableFuture<T> answer = new CompletableFuture<>();

    abstract void ask(Pipeline pipeline);

    final CompletableFuture<T> submit() {
      // Just before the engine's time-out, so that the user learns why there is no connection.
      long nanos = session.timing().timeout().toNanos() / 10 * 9;
      Future<?> deadline = session.scheduler().after(nanos, this::failIfCutOff);
      session.scheduler().execute(this::open);
      var unused =
          answer.whenComplete(
              (value, failure) -> {
                deadline.cancel(false);
                session.scheduler().execute(() -> open.remove(this));
              });
      return answer;
    }

    final void findHolder(String name, Pipeline pipeline, Consumer<Optional<Held>> then) {
      String lockPath = layout.pathOf(name);
      children(
          lockPath,
          Limits.MAX_LISTABLE,
          pipeline,
          children -> {
            List<NodeName> queue =
                children.stream().map(NodeName::new).filter(NodeName::isInQueue).toList();
            if (!queue.isEmpty()) {
              readHolder(name, Collections.min(queue), queue.size() - 1, pipeline, then);
            } else if (children.contains(CuratorRecipes.SEMAPHORE_LEASES)) {
              findSemaphore(name, pipeline, then);
            } else {
              then.accept(Optional.empty());
            }
          });
    }

    private void readHolder(
        String name, NodeName node, int waiters, Pipeline pipeline, Consumer<Optional<Held>> then) {
      String path = layout.pathOf(name) + "/" + node;
      List<Marker> marker = new ArrayList<>(1);
      // Clients of the first release know no marker, and add a floor that they must all agree on.
      if (node.isOfCurrentFormat()) {
        markerNode.read(pipeline, found -> found.ifPresent(marker::add));
      }
      pipeline.read(
          path,
          reply -> {
            if (reply.missing()) {
              findHolder(name, pipeline, then);
              return;
            }
            MutexInfo info = MutexInfo.foreign(name, waiters);
            if (reply.ok()) {
              long czxid = reply.value().stat().getCzxid();
              long token = marker.isEmpty() ? czxid + tokenFloor : marker.get(0).tokenOf(czxid);
              info = describe(name, node, reply.value(), token, waiters);
            }
            then.accept(Optional.of(new Held(path, node.isOfCurrentFormat(), info)));
          });
    }

    private void findSemaphore(String name, Pipeline pipeline, Consumer<Optional<Held>> then) {
      String path = layout.pathOf(name) + "/" + CuratorRecipes.SEMAPHORE_LEASES;
      Held foreign = new Held(path, /* revocable= */ false, MutexInfo.foreign(name, 0));
      pipeline.stat(
          path,
          leases ->
              then.accept(
                  Optional.of(foreign).filter(it -> CuratorRecipes.isSemaphoreInUse(leases))));
    }

    /** Lists a node, after making sure that the reply will not break the connection. */
    final void children(String path, int max, Pipeline pipeline, Consumer<List<String>> then) {
      if (answer.isDone()) {
        return;
      }
      pipeline.stat(
          path,
          stat -> {
            int count = stat.ok() ? stat.value().getNumChildren() : 0;
            if (!stat.ok() && !stat.missing()) {
              answer.completeExceptionally(stat.refusal("read " + path));
            } else if (count > max) {
              answer.completeExceptionally(
                  new MutexUnavailableException(
                      "%s has %d children, and no more than %d can be listed"
                          .formatted(path, count, max)));
            } else if (count == 0) {
              then.accept(List.of());
            } else {
              pipeline.children(
                  path,
                  reply -> {
                    if (reply.ok() || reply.missing()) {
                      then.accept(reply.ok() ? reply.value() : List.of());
                    } else {
                      answer.completeExceptionally(reply.refusal("read " + path));
                    }
                  });
            }
          });
    }

    private void open() {
      open.add(this);
      Pipeline pipeline = session.pipeline();
      if (pipeline != null) {
        start(pipeline);
      }
    }

    private void start(Pipeline pipeline) {
      pipeline.sync(() -> {});
      ask(pipeline);
    }

    private void failIfCutOff() {
      if (session.pipeline() == null) {
        answer.completeExceptionally(session.problem());
      }
    }
  }

  private static MutexInfo describe(
      String name, NodeName node, Content content, long token, int waiters) {
    Instant since = Instant.ofEpochMilli(content.stat().getMtime());
    return NodeData.parse(content.data())
        .map(holder -> holder.describe(name, node.attemptId(), since, token, waiters))
        .orElseGet(() -> MutexInfo.foreign(name, waiters));
  }

  /** Deleting its node would let the next waiter begin before it has been told. */
  private static MutexUnavailableException cannotRevoke(MutexInfo info) {
    return new MutexUnavailableException(
        ("this version breaks a hold by revoking it, but the holder (pid %d on %s) runs an earlier"
                + " release, which would not notice. Stop that process to free the lock")
            .formatted(info.pid(), Names.quote(info.host())));
  }
}
