package io.dmutex.zookeeper.internal.marker;

import io.dmutex.zookeeper.internal.connection.CuratorClient;
import io.dmutex.zookeeper.internal.format.Layout;
import io.dmutex.zookeeper.internal.format.Marker;
import io.dmutex.zookeeper.internal.session.Pipeline;
import io.dmutex.zookeeper.internal.session.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.zookeeper.CreateMode;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooDefs;

/**
 * Reads and writes the marker with no rights but create, delete and read on the root.
 *
 * <p>Clients of one root may be different users, so anyone may read the marker and nobody may write
 * to it: it is deleted and created again in one transaction. That also replaces a node named after
 * the revision, and so fails if someone else has replaced the marker since it was read.
 */
public final class MarkerNode {
  private static final byte[] NO_DATA = new byte[0];
  private static final int ANY_VERSION = -1;

  private final CuratorClient client;
  private final Layout layout;

  /** Creates nothing yet. */
  public MarkerNode(CuratorClient client, Layout layout) {
    this.client = client;
    this.layout = layout;
  }

  /** Reads the marker; empty if there is none that this client can read. */
  public void read(Pipeline pipeline, Consumer<Optional<Marker>> then) {
    pipeline.read(
        path(),
        reply ->
            then.accept(
                Optional.ofNullable(reply.ok() ? reply.value() : null)
                    .flatMap(node -> Marker.parse(node.data(), node.stat()))));
  }

  /** Wakes every client, by writing the marker as it is. If another write wins, that has. */
  public void touch(Pipeline pipeline, Runnable then) {
    read(
        pipeline,
        marker -> marker.ifPresentOrElse(it -> replace(it, pipeline, reply -> then.run()), then));
  }

  String path() {
    return layout.markerPath();
  }

  /**
   * Creates the first marker, and the root if that is missing.
   *
   * @param onObstacle hears, before {@code then}, why a node above the marker could not be created
   */
  void create(
      Marker first, Pipeline pipeline, Consumer<Throwable> onObstacle, Consumer<Reply<Void>> then) {
    try {
      for (String above : layout.pathsDownToRoot()) {
        pipeline.create(
            above,
            NO_DATA,
            client.aclFor(above),
            rootMode(),
            reply -> {
              if (!reply.ok() && !reply.missing() && reply.code() != Code.NODEEXISTS) {
                onObstacle.accept(reply.refusal("create " + above));
              }
            });
      }
    } catch (IllegalStateException noAcl) {
      onObstacle.accept(noAcl);
    }
    pipeline.transact(creates(first), then);
  }

  /** Writes this content, if the stored marker still has its revision. */
  void replace(Marker marker, Pipeline pipeline, Consumer<Reply<Void>> then) {
    pipeline.transact(replaces(marker), then);
  }

  /** Returns the mode of the root and the nodes above it. */
  CreateMode rootMode() {
    return client.keepsRoot() ? CreateMode.PERSISTENT : CreateMode.CONTAINER;
  }

  /** Returns the transaction of {@link #replace}. */
  List<Op> replaces(Marker marker) {
    List<Op> writes = new ArrayList<>();
    writes.add(Op.delete(layout.revisionPath(marker.revision()), ANY_VERSION));
    writes.add(Op.delete(path(), ANY_VERSION));
    writes.addAll(creates(marker.revised()));
    return writes;
  }

  /** Puts back a revision's node that was deleted by hand, without which no write succeeds. */
  void repair(Marker marker, Pipeline pipeline) {
    pipeline.transact(
        List.of(readable(layout.revisionPath(marker.revision()), NO_DATA)), reply -> {});
  }

  /** Returns the transaction that creates a marker where there is none. */
  List<Op> creates(Marker marker) {
    return List.of(
        readable(path(), marker.toBytes()),
        readable(layout.revisionPath(marker.revision()), NO_DATA));
  }

  private static Op readable(String path, byte[] data) {
    return Op.create(path, data, ZooDefs.Ids.READ_ACL_UNSAFE, CreateMode.PERSISTENT);
  }
}
