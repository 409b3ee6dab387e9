package io.dmutex.zookeeper.internal;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.MutexInfo;
import io.dmutex.MutexUnavailableException;
import io.dmutex.zookeeper.internal.format.Layout;
import io.dmutex.zookeeper.internal.format.NodeData;
import io.dmutex.zookeeper.internal.format.NodeName;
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
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import org.apache.zookeeper.data.Stat;

/**
 * Answers the operator's questions. A question cut off by an outage is asked again from the top.
 */
final class Admin {
  private static final int INSPECTED_AT_ONCE = 64;

  // The names under the root must fit one reply: 1 MiB for a borrowed client, 64 MiB for ours.
  private static final int MOST_NAMES_IF_SHARED = 10_000;
  private static final int MOST_NAMES = 500_000;

  private record Held(String nodePath, MutexInfo info) {}

  private final Session session;
  private final Layout layout;
  private final ScheduledExecutorService timer;
  private final int mostNames;
  private final Set<Question<?>> open = new LinkedHashSet<>();

  Admin(Session session, Layout layout, ScheduledExecutorService timer, boolean sharesSession) {
    this.session = session;
    this.layout = layout;
    this.timer = timer;
    this.mostNames = sharesSession ? MOST_NAMES_IF_SHARED : MOST_NAMES;
  }

  CompletableFuture<Optional<MutexInfo>> inspect(String name) {
    return new Question<Optional<MutexInfo>>() {
      @Override
      void ask(Pipeline pipeline) {
        findHolder(name, pipeline, held -> answer.complete(held.map(Held::info)));
      }
    }.submit();
  }

  CompletableFuture<List<MutexInfo>> list(String prefix, int limit) {
    return new Question<List<MutexInfo>>() {
      @Override
      void ask(Pipeline pipeline) {
        children(
            layout.root(),
            mostNames,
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
    return new Question<Boolean>() {
      private boolean deleteMayHaveRun;

      @Override
      void ask(Pipeline pipeline) {
        findHolder(
            name,
            pipeline,
            held ->
                held.filter(it -> !it.info().isForeign() && it.info().holdId().equals(holdId))
                    .ifPresentOrElse(
                        it -> delete(it.nodePath(), pipeline),
                        () -> answer.complete(deleteMayHaveRun)));
      }

      // The first node stays first until it is gone, so this cannot hit a waiter.
      private void delete(String path, Pipeline pipeline) {
        if (answer.isDone()) {
          return;
        }
        deleteMayHaveRun = true;
        pipeline.delete(
            path,
            reply -> {
              if (reply.ok() || reply.missing()) {
                answer.complete(reply.ok());
              } else {
                answer.completeExceptionally(reply.refusal("delete " + path));
              }
            });
      }
    }.submit();
  }

  void resumed(Pipeline pipeline) {
    List.copyOf(open).forEach(question -> question.start(pipeline));
  }

  private abstract class Question<T> {
    final CompletableFuture<T> answer = new CompletableFuture<>();

    abstract void ask(Pipeline pipeline);

    final CompletableFuture<T> submit() {
      Future<?> deadline =
          timer.schedule(
              () -> session.serial().execute(this::failIfCutOff),
              session.answerWithinNanos(),
              NANOSECONDS);
      session.serial().execute(this::open);
      var unused =
          answer.whenComplete(
              (value, failure) -> {
                deadline.cancel(false);
                session.serial().execute(() -> open.remove(this));
              });
      return answer;
    }

    final void findHolder(String name, Pipeline pipeline, Consumer<Optional<Held>> then) {
      String lockPath = layout.pathOf(name);
      children(
          lockPath,
          Limits.MOST_LISTABLE,
          pipeline,
          children -> {
            List<NodeName> queue =
                children.stream().map(NodeName::new).filter(NodeName::isContender).toList();
            if (queue.isEmpty()) {
              then.accept(Optional.empty());
              return;
            }
            NodeName first = Collections.min(queue);
            String path = lockPath + "/" + first;
            int waiters = queue.size() - 1;
            pipeline.read(
                path,
                reply -> {
                  if (reply.missing()) {
                    findHolder(name, pipeline, then);
                    return;
                  }
                  MutexInfo info =
                      reply.ok()
                          ? describe(name, first, reply.value(), waiters)
                          : MutexInfo.foreign(name, waiters);
                  then.accept(Optional.of(new Held(path, info)));
                });
          });
    }

    /** Lists a node, after making sure that the reply will not break the connection. */
    final void children(String path, int most, Pipeline pipeline, Consumer<List<String>> then) {
      if (answer.isDone()) {
        return;
      }
      pipeline.stat(
          path,
          stat -> {
            int count = stat.ok() ? stat.value().getNumChildren() : 0;
            if (!stat.ok() && !stat.missing()) {
              answer.completeExceptionally(stat.refusal("read " + path));
            } else if (count > most) {
              answer.completeExceptionally(
                  new MutexUnavailableException(
                      "%s has %d children, and no more than %d can be listed"
                          .formatted(path, count, most)));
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

  private static MutexInfo describe(String name, NodeName node, Content content, int waiters) {
    Stat stat = content.stat();
    Instant since = Instant.ofEpochMilli(stat.getMtime());
    return NodeData.parse(content.data())
        .map(
            holder -> MutexInfo.of(name, node.attemptId(), holder, since, stat.getCzxid(), waiters))
        .orElseGet(() -> MutexInfo.foreign(name, waiters));
  }
}
