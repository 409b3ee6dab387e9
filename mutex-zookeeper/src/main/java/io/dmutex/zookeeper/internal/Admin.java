package io.dmutex.zookeeper.internal;

import io.dmutex.MutexInfo;
import io.dmutex.MutexUnavailableException;
import io.dmutex.MutexWaiter;
import io.dmutex.internal.config.ClientSettings;
import io.dmutex.internal.text.Names;
import io.dmutex.spi.BackendAdmin;
import io.dmutex.spi.Finding;
import io.dmutex.spi.Holder;
import io.dmutex.zookeeper.internal.HolderLookup.Held;
import io.dmutex.zookeeper.internal.HolderLookup.Lister;
import io.dmutex.zookeeper.internal.connection.CuratorClient;
import io.dmutex.zookeeper.internal.format.Layout;
import io.dmutex.zookeeper.internal.format.Marker;
import io.dmutex.zookeeper.internal.format.NodeData;
import io.dmutex.zookeeper.internal.format.NodeName;
import io.dmutex.zookeeper.internal.marker.MarkerNode;
import io.dmutex.zookeeper.internal.minhold.MinHoldSweeper;
import io.dmutex.zookeeper.internal.session.Pipeline;
import io.dmutex.zookeeper.internal.session.Session;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Answers the operator's queries. A query cut off by an outage is asked again from the top. */
final class Admin implements BackendAdmin {
  private static final int INSPECTED_AT_ONCE = 64;

  private final Session session;
  private final Layout layout;
  private final MarkerNode markerNode;
  private final ServerCheck serverCheck;
  private final long tokenFloor;
  private final int maxNames;
  private final Set<Query<?>> open = new LinkedHashSet<>();

  Admin(CuratorClient client, Session session, Layout layout, ClientSettings settings) {
    this.session = session;
    this.layout = layout;
    this.markerNode = new MarkerNode(client, layout);
    this.serverCheck = new ServerCheck(client, session, settings.timing().lease());
    this.tokenFloor = settings.tokenFloor();
    this.maxNames = client.maxNames();
  }

  @Override
  public CompletableFuture<Optional<MutexInfo>> inspect(String name) {
    return new Query<Optional<MutexInfo>>() {
      @Override
      void ask(Pipeline pipeline) {
        find(
            name,
            Admin::oldest,
            pipeline,
            held -> answer.complete(held.stream().map(Held::info).findFirst()));
      }
    }.submit();
  }

  @Override
  public CompletableFuture<List<MutexInfo>> holders(String name) {
    return new Query<List<MutexInfo>>() {
      @Override
      void ask(Pipeline pipeline) {
        find(
            name,
            all -> all,
            pipeline,
            held -> answer.complete(held.stream().map(Held::info).toList()));
      }
    }.submit();
  }

  @Override
  public CompletableFuture<List<MutexWaiter>> waiters(String name, int limit) {
    return new Query<List<MutexWaiter>>() {
      @Override
      void ask(Pipeline pipeline) {
        new HolderLookup(context(pipeline), name).findWaiters(limit, answer::complete);
      }
    }.submit();
  }

  @Override
  public CompletableFuture<List<MutexInfo>> list(String prefix, int limit, Runnable onProgress) {
    return new Query<List<MutexInfo>>() {
      @Override
      void ask(Pipeline pipeline) {
        children(
            layout.root(),
            maxNames,
            pipeline,
            answer::completeExceptionally,
            children -> {
              List<String> names =
                  children.stream()
                      .flatMap(
                          child ->
                              Layout.nameOf(child).or(() -> Layout.nameOfMinHolds(child)).stream())
                      .filter(name -> name.startsWith(prefix))
                      .distinct()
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
        onProgress.run();
        Set<String> asked = new LinkedHashSet<>();
        while (names.hasNext() && asked.size() < INSPECTED_AT_ONCE) {
          asked.add(names.next());
        }
        for (String name : List.copyOf(asked)) {
          find(
              name,
              Admin::oldest,
              pipeline,
              held -> {
                held.forEach(it -> found.add(it.info()));
                asked.remove(name);
                if (asked.isEmpty()) {
                  inspectSome(names, found, pipeline);
                }
              });
        }
      }

      /** At the top, a node that cannot be listed, or has no lock's children, is not ours. */
      @Override
      Lister lister(Pipeline pipeline) {
        if (!layout.isTop()) {
          return super.lister(pipeline);
        }
        return (path, then) ->
            children(
                path,
                NodeName.MAX_LISTABLE,
                pipeline,
                why -> then.accept(List.of()),
                all ->
                    then.accept(all.stream().filter(it -> new NodeName(it).isOfALock()).toList()));
      }
    }.submit();
  }

  @Override
  public CompletableFuture<Boolean> breakHold(String name, String holdId) {
    return new Query<Boolean>() {
      private boolean writeMayHaveRun;

      @Override
      void ask(Pipeline pipeline) {
        find(
            name,
            holders -> holders.stream().filter(it -> it.attemptId().equals(holdId)).toList(),
            pipeline,
            held ->
                held.stream()
                    .filter(it -> !it.info().isForeign())
                    .findFirst()
                    .ifPresentOrElse(
                        it -> revoke(it, pipeline), () -> answer.complete(writeMayHaveRun)));
      }

      // A node that holds goes on holding until it is gone, so this cannot hit a waiter.
      private void revoke(Held held, Pipeline pipeline) {
        MutexInfo info = held.info();
        if (!held.node().isOfCurrentFormat()) {
          answer.completeExceptionally(cannotRevoke(info));
        }
        if (answer.isDone()) {
          return;
        }
        boolean ranBefore = writeMayHaveRun;
        writeMayHaveRun = true;
        String path = layout.pathOf(name) + "/" + held.node();
        pipeline.write(
            path,
            NodeData.revoked(new Holder(info.host(), info.pid(), info.label(), info.thread())),
            reply -> {
              if (reply.ok()) {
                // A new holder watches only the marker, and reads its node when that changes.
                markerNode.touch(pipeline, () -> endMinHold(held.node(), true, pipeline));
              } else if (reply.missing()) {
                endMinHold(held.node(), ranBefore, pipeline);
              } else {
                answer.completeExceptionally(reply.refusal("write " + path));
              }
            });
      }

      // A node that is revoked or gone can record no minimum after this.
      private void endMinHold(NodeName node, boolean revoked, Pipeline pipeline) {
        if (!node.hasMinHold()) {
          answer.complete(revoked);
          return;
        }
        String path = layout.minHoldsOf(layout.pathOf(name)) + "/" + node;
        MinHoldSweeper.delete(
            path,
            pipeline,
            reply -> {
              if (reply.ok() || reply.missing()) {
                answer.complete(revoked || reply.ok());
              } else {
                answer.completeExceptionally(reply.refusal("delete " + path));
              }
            });
      }
    }.submit();
  }

  @Override
  public CompletableFuture<List<Finding>> check() {
    // Reading the floor waits for a session, without which no lease has been granted.
    CompletableFuture<Long> floor = tokenFloor();
    CompletableFuture<List<Finding>> findings = floor.thenCompose(serverCheck::run);
    var unused = findings.whenComplete((found, failure) -> floor.cancel(false));
    return findings;
  }

  /** Returns the floor that this client's tokens would have now: the root's, or else its own. */
  private CompletableFuture<Long> tokenFloor() {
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
      long nanos = session.timing().explainAfter().toNanos();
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

    final void find(
        String name,
        UnaryOperator<List<NodeName>> choice,
        Pipeline pipeline,
        Consumer<List<Held>> then) {
      new HolderLookup(context(pipeline), name).findHolders(choice, then);
    }

    final HolderLookup.Context context(Pipeline pipeline) {
      return new HolderLookup.Context(layout, markerNode, tokenFloor, pipeline, lister(pipeline));
    }

    Lister lister(Pipeline pipeline) {
      return (path, then) ->
          children(path, NodeName.MAX_LISTABLE, pipeline, answer::completeExceptionally, then);
    }

    /** Lists a node, after making sure that the reply will not break the connection. */
    final void children(
        String path,
        int max,
        Pipeline pipeline,
        Consumer<Throwable> onFailure,
        Consumer<List<String>> then) {
      if (answer.isDone()) {
        return;
      }
      pipeline.stat(
          path,
          stat -> {
            int count = stat.ok() ? stat.value().getNumChildren() : 0;
            if (!stat.ok() && !stat.missing()) {
              onFailure.accept(stat.refusal("read " + path));
            } else if (count > max) {
              onFailure.accept(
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
                      onFailure.accept(reply.refusal("read " + path));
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

  private static List<NodeName> oldest(List<NodeName> holders) {
    return holders.stream().limit(1).toList();
  }

  /** Deleting its node would let the next waiter begin before it has been told. */
  private static MutexUnavailableException cannotRevoke(MutexInfo info) {
    return new MutexUnavailableException(
        ("this version breaks a hold by revoking it, but the holder (pid %d on %s) runs an earlier"
                + " release, which would not notice. Stop that process to free the lock")
            .formatted(info.pid(), Names.quote(info.host())));
  }
}
