package io.dmutex.zookeeper.internal.minhold;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dmutex.spi.LockRequest;
import io.dmutex.zookeeper.internal.connection.CuratorClient;
import io.dmutex.zookeeper.internal.format.Layout;
import io.dmutex.zookeeper.internal.format.MinHoldRecord;
import io.dmutex.zookeeper.internal.session.Pipeline;
import io.dmutex.zookeeper.internal.session.Reply;
import io.dmutex.zookeeper.internal.session.Session;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;

/**
 * Writes and removes the records of this client's minimum holds. They are persistent, so a removal
 * is repeated on each new connection, and in a new session too.
 */
public final class OwnMinHolds {
  private final CuratorClient client;
  private final Layout layout;
  private final Session session;
  private final MinHoldSweeper sweeper;
  private final Set<OwnMinHold> removing = new LinkedHashSet<>();

  /** Begins with none. */
  public OwnMinHolds(CuratorClient client, Layout layout, Session session) {
    this.client = client;
    this.layout = layout;
    this.session = session;
    this.sweeper = new MinHoldSweeper(client, layout, session.scheduler());
  }

  /** Returns the minimum hold of an attempt that has this node. Nothing is written yet. */
  public OwnMinHold of(LockRequest request, String nodePath) {
    return new OwnMinHold(request, nodePath);
  }

  /** Starts again on a new connection. */
  public void resumed(Pipeline pipeline) {
    removing.forEach(minHold -> minHold.delete(pipeline));
  }

  /** Runs the task once no sweep is under way on this connection. */
  public void afterSweep(Pipeline pipeline, Runnable task) {
    sweeper.afterSweep(pipeline, task);
  }

  /** One attempt's record, which may or may not exist. */
  public final class OwnMinHold {
    private final LockRequest request;
    private final String nodePath;
    private final String path;
    private final CompletableFuture<Void> removed = new CompletableFuture<>();

    /** Not before the record's creation, by the scheduler's clock. */
    private long writtenAt;

    private OwnMinHold(LockRequest request, String nodePath) {
      this.request = request;
      this.nodePath = nodePath;
      this.path = layout.minHoldsOf(Layout.parentOf(nodePath)) + "/" + Layout.lastPartOf(nodePath);
    }

    /**
     * Creates the record unless it exists, provided that the attempt's node is there and unchanged.
     * The reply is BADVERSION if the node has been revoked, and NONODE if it or the record's parent
     * has gone.
     *
     * @throws IllegalStateException if a borrowed client gives no ACL
     */
    public void write(long token, Pipeline pipeline, Consumer<Reply<Void>> then) {
      String parent = Layout.parentOf(path);
      byte[] data = MinHoldRecord.dataOf(request.minHoldMillis(), token, request.holder());
      // The ACLs are those of the lock's own nodes, so that whoever may lock may read and sweep.
      List<Op> writes =
          List.of(
              Op.check(nodePath, 0),
              Op.create(path, data, client.aclFor(nodePath), CreateMode.PERSISTENT));
      Code[] ofParent = {Code.OK};
      pipeline.create(
          parent,
          new byte[0],
          client.aclFor(Layout.parentOf(nodePath)),
          CreateMode.CONTAINER,
          reply -> ofParent[0] = reply.code() == Code.NODEEXISTS ? Code.OK : reply.code());
      pipeline.transact(
          writes,
          reply -> {
            Code code = reply.code() == Code.NODEEXISTS ? Code.OK : reply.code();
            writtenAt = session.scheduler().now();
            then.accept(
                new Reply<>(reply.missing() && ofParent[0] != Code.OK ? ofParent[0] : code, null));
            if (reply.ok()) {
              sweeper.recordWritten(parent, pipeline);
            }
          });
    }

    /** Removes the record once it has passed, if this client is still there. */
    public void removeWhenPassed() {
      long elapsed = session.scheduler().now() - writtenAt;
      long left = MILLISECONDS.toNanos(request.minHoldMillis()) - elapsed;
      Runnable removal =
          () -> {
            var unused = remove();
          };
      if (left <= 0) {
        removal.run();
      } else {
        var unused = session.scheduler().after(left, removal);
      }
    }

    /** Removes the record, and returns a future for when the server has answered. */
    public CompletableFuture<Void> remove() {
      removing.add(this);
      Pipeline pipeline = session.pipeline();
      if (pipeline != null) {
        delete(pipeline);
      }
      return removed;
    }

    /** Returns the record's path. */
    public String path() {
      return path;
    }

    private void delete(Pipeline pipeline) {
      MinHoldSweeper.delete(
          path,
          pipeline,
          reply -> {
            removing.remove(this);
            removed.complete(null);
          });
    }
  }
}
