package io.dmutex.zookeeper.internal.marker;

import io.dmutex.zookeeper.internal.connection.CuratorClient;
import io.dmutex.zookeeper.internal.format.Layout;
import io.dmutex.zookeeper.internal.format.Marker;
import java.util.List;
import java.util.Optional;
import org.apache.zookeeper.KeeperException.Code;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.data.Stat;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stores a loss in the marker, through the session that found it. The client's own next session can
 * begin later than a newcomer's wait ends. If this fails, that session stores the loss.
 *
 * <p>It runs on the given session's event thread, and shares no state with the scheduler.
 */
final class LossReport {
  private static final Logger LOG = LoggerFactory.getLogger(LossReport.class);

  /** Each further try follows another client's write, which is most likely the same report. */
  private static final int MAX_TRIES = 8;

  private final CuratorClient client;
  private final Layout layout;
  private final MarkerNode node;
  private final Marker report;
  private final ZooKeeper session;
  private final Runnable done;
  private int tries;

  /** Takes the report as the marker for a root that has none. */
  LossReport(CuratorClient client, Layout layout, Marker report, ZooKeeper session, Runnable done) {
    this.client = client;
    this.layout = layout;
    this.node = new MarkerNode(client, layout);
    this.report = report;
    this.session = session;
    this.done = done;
  }

  /** Creates the marker, or adds the report to the one that is there. It does not wait. */
  void write() {
    session.getData(
        node.path(), false, (code, p, c, data, stat) -> read(Code.get(code), data, stat), null);
  }

  private void read(Code code, byte @Nullable [] data, Stat stat) {
    if (code == Code.NONODE) {
      create();
    } else if (code != Code.OK) {
      giveUp(code);
    } else {
      Optional.ofNullable(data)
          .flatMap(it -> Marker.parse(it, stat))
          .ifPresentOrElse(this::mergeInto, done);
    }
  }

  private void create() {
    try {
      for (String above : layout.pathsDownToRoot()) {
        session.create(
            above,
            new byte[0],
            client.aclFor(above),
            node.rootMode(),
            (code, p, c, made) -> {},
            null);
      }
    } catch (IllegalStateException noAcl) {
      LOG.debug("Could not create {}", layout.root(), noAcl);
    }
    transact(node.creates(report));
  }

  private void mergeInto(Marker stored) {
    Marker merged = stored.merge(true, report.lease(), report.floor());
    if (merged.equals(stored)) {
      done.run();
    } else {
      transact(node.replaces(merged));
    }
  }

  private void transact(List<Op> writes) {
    session.multi(writes, (code, p, c, results) -> written(Code.get(code)), null);
  }

  private void written(Code code) {
    if (code == Code.OK) {
      done.run();
    } else if ((code == Code.NODEEXISTS || code == Code.NONODE) && ++tries < MAX_TRIES) {
      write();
    } else {
      giveUp(code);
    }
  }

  private void giveUp(Code code) {
    LOG.debug("Could not report the loss in {}: {}", node.path(), code);
    done.run();
  }
}
