package io.dmutex.zookeeper.internal.queue;

import io.dmutex.zookeeper.internal.format.NodeName;
import io.dmutex.zookeeper.internal.queue.Entry.State;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** This client's entries on one lock, by how far each has come. */
final class Entries {
  /** The entries that are UNSENT or CREATING, in the order of their requests. */
  final Set<Entry> joining = new LinkedHashSet<>(2);

  /** The entries that are WAITING, HOLDING or LEAVING. */
  final NavigableMap<NodeName, Entry> queued = new TreeMap<>();

  /** The entries that are WAITING. */
  final NavigableMap<NodeName, Entry> waiting = new TreeMap<>();

  /** The waiters that have not been told of anyone in their way. */
  final Set<Entry> undecided = new LinkedHashSet<>(2);

  /** Moves an entry that has got its node into the queue. */
  void startWaiting(Entry entry) {
    joining.remove(entry);
    queued.put(entry.node(), entry);
    waiting.put(entry.node(), entry);
    undecided.add(entry);
  }

  void stopWaiting(Entry entry) {
    waiting.remove(entry.node());
    undecided.remove(entry);
  }

  void remove(Entry entry) {
    joining.remove(entry);
    if (entry.node != null) {
      queued.remove(entry.node);
      stopWaiting(entry);
    }
  }

  List<Entry> all() {
    List<Entry> all = new ArrayList<>(queued.values());
    all.addAll(joining);
    return all;
  }

  List<Entry> unsent() {
    return joining.stream().filter(entry -> entry.state == State.UNSENT).toList();
  }

  List<Entry> holders() {
    return queued.values().stream().filter(entry -> entry.state == State.HOLDING).toList();
  }

  @Nullable Entry firstWaiter() {
    return waiting.isEmpty() ? null : waiting.firstEntry().getValue();
  }

  @Nullable Entry ownEntryRightAhead(Entry entry) {
    Map.Entry<NodeName, Entry> before = queued.lowerEntry(entry.node());
    return before != null && before.getKey().sequence() + 1 == entry.node().sequence()
        ? before.getValue()
        : null;
  }

  /**
   * Returns the waiter whose grant lets this entry's release return early, or null. With a node
   * between the two, only the delete's reply shows that no other client has held meanwhile.
   */
  @Nullable Entry heirOf(Entry entry) {
    Entry next = firstWaiter();
    boolean mayPassOn =
        entry.state == State.HOLDING && entry.request.isExclusive() && entry.minHold == null;
    return mayPassOn && next != null && entry.equals(ownEntryRightAhead(next)) ? next : null;
  }

  /** Tells whether the lock is likely to pass to it from an entry of this client. */
  boolean awaitsPass(Entry entry) {
    return entry.state == State.WAITING
        && entry.request.isExclusive()
        && entry.request.waits()
        && ownEntryRightAhead(entry) != null;
  }

  boolean waitsBehindOwnWaiter(Entry entry) {
    return entry.request.isExclusive()
        && entry.request.waits()
        && (!waiting.isEmpty() || !entry.equals(joining.iterator().next()));
  }
}
