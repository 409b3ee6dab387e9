package io.dmutex.peer.internal.node;

import static io.dmutex.peer.internal.algorithm.Group.LEADER;

import io.dmutex.internal.concurrent.Clock;
import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.peer.internal.view.ViewLinks;
import io.dmutex.spi.LockRequest;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * A member's copy of the group's minimum holds. It grants and blocks nothing: it is there so that
 * the next leader can stand in for a holder that has gone.
 *
 * <p>In an open view, every member hears of each new row and each break. A copy's <em>version</em>
 * names the last open view that it has followed. Before a new view opens:
 *
 * <ol>
 *   <li>Each member sends the leader its copy, and says which of the holds it keeps itself.
 *   <li>The leader merges the copies of the highest version. An older one may have missed a break.
 *   <li>It adopts the holds that nobody keeps, and sends the result to everyone.
 * </ol>
 *
 * <p>Invariant: a row that a whole view has had reaches the next view that opens, if that has one
 * member of the first that has not restarted. Deadlines travel as time left, so no two clocks are
 * compared, and a delay can only lengthen them.
 */
public final class MinimumTable {
  /** The most minimum holds in a group. It bounds each member's memory, and a view's opening. */
  static final int MAX_ROWS = 10_000;

  /** To everyone: this hold has a minimum. */
  public record Add(Grant grant, long nanosLeft) implements Message {}

  /** One row of a copy, to or from a new leader. */
  public record Copy(long version, Grant grant, long nanosLeft) implements Message {}

  /** Ends a copy. */
  public record Copied(long version) implements Message {}

  /** To a new leader: the sender has this hold, so do not adopt it. */
  public record Kept(HoldKey key) implements Message {}

  /** What a hold is known by. */
  public record HoldKey(String name, String holdId) {
    static HoldKey of(LockRequest request) {
      return new HoldKey(request.name(), request.id());
    }
  }

  /** A minimum hold, and its end on this member's clock. */
  record Row(Grant grant, long deadline) {
    HoldKey key() {
      return HoldKey.of(grant.request());
    }
  }

  /** The copies that have come in a new view: everyone's at the leader, and elsewhere its own. */
  private static final class Merge {
    final Map<HoldKey, Row> rows = new LinkedHashMap<>();
    final Set<HoldKey> kept = new HashSet<>();
    long version;
    int copies;

    /** Tells whether a copy of that version counts, and drops any older one. */
    boolean accepts(long offered) {
      if (offered > version) {
        version = offered;
        rows.clear();
      }
      return offered == version;
    }
  }

  private final Clock clock;
  private final Consumer<Row> adopt;
  private Map<HoldKey, Row> rows = new LinkedHashMap<>();
  private long version;
  private Merge merge = new Merge();

  MinimumTable(Clock clock, Consumer<Row> adopt) {
    this.clock = clock;
    this.adopt = adopt;
  }

  boolean isFull() {
    return rows.size() >= MAX_ROWS;
  }

  /** Adds a row here, and sends it to the rest of an open view. */
  void add(Row row, ViewLinks links) {
    rows.put(row.key(), row);
    links.sendToOthers(new Add(row.grant(), row.deadline() - clock.now()));
  }

  void remove(HoldKey key) {
    rows.remove(key);
  }

  void dropExpired() {
    long now = clock.now();
    rows.values().removeIf(row -> row.deadline() - now <= 0);
  }

  /** Notes that the view has opened, so that changes may follow which only its members hear of. */
  void follow(long viewVersion) {
    version = viewVersion;
  }

  /** Tells a new view's leader what this member knows, and which of the holds are its own. */
  void report(ViewLinks links, Collection<HoldKey> kept) {
    merge = new Merge();
    kept.forEach(key -> links.send(LEADER, new Kept(key)));
    sendCopy(message -> links.send(LEADER, message));
  }

  /** Tells whether the message was for the table. */
  boolean receive(Message message, ViewLinks links) {
    if (message instanceof Add add) {
      Row row = new Row(add.grant(), clock.now() + add.nanosLeft());
      rows.put(row.key(), row);
    } else if (message instanceof Kept kept) {
      merge.kept.add(kept.key());
    } else if (message instanceof Copy copy) {
      if (merge.accepts(copy.version())) {
        Row row = new Row(copy.grant(), clock.now() + copy.nanosLeft());
        merge.rows.merge(row.key(), row, MinimumTable::sooner);
      }
    } else if (message instanceof Copied copied) {
      merge.accepts(copied.version());
      if (++merge.copies == (links.self() == LEADER ? links.size() : 1)) {
        finishMerge(links);
      }
    } else {
      return false;
    }
    return true;
  }

  private void finishMerge(ViewLinks links) {
    Merge merged = merge;
    merge = new Merge();
    rows = merged.rows;
    version = merged.version;
    if (links.self() == LEADER) {
      sendCopy(links::sendToOthers);
      rows.values().stream().filter(row -> !merged.kept.contains(row.key())).forEach(adopt);
    }
  }

  private void sendCopy(Consumer<Message> recipients) {
    long now = clock.now();
    for (Row row : rows.values()) {
      if (row.deadline() - now > 0) {
        recipients.accept(new Copy(version, row.grant(), row.deadline() - now));
      }
    }
    recipients.accept(new Copied(version));
  }

  /** Both are late enough, and the sooner has had the least delay added. */
  private static Row sooner(Row one, Row other) {
    return one.deadline() - other.deadline() <= 0 ? one : other;
  }
}
