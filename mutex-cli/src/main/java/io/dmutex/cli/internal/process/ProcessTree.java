package io.dmutex.cli.internal.process;

import io.dmutex.cli.internal.system.Children;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.function.LongPredicate;

/**
 * A command and everything it started. A process group of its own would cost the command its
 * terminal, so members are found by descent. On Linux we adopt orphans, so every member is a child
 * of ours or descends from one. Parents come before their children, or a shell would go on to its
 * next line.
 */
final class ProcessTree {
  private final Marks marks;
  private final Set<ProcessHandle> members = new LinkedHashSet<>();
  private final Set<ProcessHandle> asked = new HashSet<>();
  private final Set<ProcessHandle> knownChildren = new HashSet<>();
  private final LongPredicate isWatchdog;

  /** As in a container's first process, or after {@code daemon & exec dmutex ...}. */
  private final boolean adoptsStrangers;

  /** Starts empty, before the command does. The predicate takes a process group. */
  ProcessTree(Marks marks, LongPredicate isWatchdog) {
    this.marks = marks;
    this.isWatchdog = isWatchdog;
    ProcessHandle.current().children().forEach(knownChildren::add);
    adoptsStrangers =
        ProcessHandle.current().pid() == 1
            || knownChildren.stream().anyMatch(child -> !hasEnded(child) && !isRelay(child));
  }

  /** The child in which {@code scripts/dmutex} reads the JVM's messages. It starts no process. */
  private static boolean isRelay(ProcessHandle child) {
    return child.pid() == Long.getLong("dmutex.relay", 0);
  }

  /** Adds the command. */
  void add(long pid) {
    ProcessHandle.of(pid).ifPresent(members::add);
  }

  /** Tells whether nothing is left running. Searches only when all known members have ended. */
  boolean hasEnded() {
    members.removeIf(ProcessTree::hasEnded);
    // A child that ends during one look may leave an orphan that only the next look shows.
    while (members.isEmpty() && addNewChildren()) {
      members.removeIf(ProcessTree::hasEnded);
    }
    return members.isEmpty();
  }

  /** Returns members from which all others descend. */
  List<ProcessHandle> roots() {
    addNewChildren();
    members.removeIf(ProcessTree::hasEnded);
    return members.stream()
        .filter(member -> member.parent().filter(members::contains).isEmpty())
        .toList();
  }

  private static boolean hasEnded(ProcessHandle process) {
    return !process.isAlive() || ProcessFacts.of(process).map(ProcessFacts::zombie).orElse(false);
  }

  /** Sends TERM to all. */
  void terminate() {
    asked.clear();
    terminateTheRest();
  }

  /**
   * Sends TERM to those that missed or ignored the signals so far. The others may be tidying up.
   */
  void terminateTheRest() {
    search();
    for (ProcessHandle member : members) {
      if (asked.add(member)) {
        member.destroy();
      }
    }
  }

  /** Sends KILL to all. One that is being started at this moment needs another call. */
  void kill() {
    members.forEach(ProcessHandle::destroyForcibly); // A search can be slow.
    search();
    members.forEach(ProcessHandle::destroyForcibly);
  }

  /** Passes on a signal that asks work to end. */
  void forward(Signal signal) {
    if (signal.name().equals("TERM")) {
      terminate();
      return;
    }
    search();
    members.stream()
        .filter(member -> ProcessFacts.of(member).filter(it -> !it.ignores(signal)).isPresent())
        .forEach(asked::add);
    for (ProcessHandle member : signal.name().equals("INT") ? beyondTerminal() : members) {
      Children.signal(member.pid(), signal.number());
    }
  }

  /** Leaves out those that got Ctrl-C when we did: many take a second one as "quit at once". */
  private Collection<ProcessHandle> beyondTerminal() {
    Optional<Long> reached =
        ProcessFacts.of(ProcessHandle.current())
            .filter(ProcessFacts::isInteractive)
            .map(ProcessFacts::group);
    return reached.isEmpty()
        ? members
        : members.stream()
            .filter(member -> !ProcessFacts.of(member).map(ProcessFacts::group).equals(reached))
            .toList();
  }

  /** Looks for new members. The first search costs many times as much as a later one. */
  void search() {
    addNewChildren();
    Map<Long, List<ProcessHandle>> children = new HashMap<>();
    for (ProcessHandle process : ProcessHandle.allProcesses().toList()) {
      long parent = process.parent().map(ProcessHandle::pid).orElse(0L);
      children.computeIfAbsent(parent, pid -> new ArrayList<>()).add(process);
    }
    members.removeIf(ProcessTree::hasEnded); // Their ids may be another's by now.
    addWithDescendants(members, children);
    members.removeIf(ProcessTree::hasEnded);
  }

  /** Adds the orphans that we have adopted, and tells whether any child of ours was new. */
  private boolean addNewChildren() {
    List<ProcessHandle> children = ProcessHandle.current().children().toList();
    knownChildren.retainAll(new HashSet<>(children));
    boolean anyNew = false;
    for (ProcessHandle child : children) {
      if (knownChildren.add(child)) {
        anyNew = true;
        if (ProcessFacts.of(child).filter(this::isWork).isPresent()) {
          members.add(child);
        }
      }
    }
    return anyNew;
  }

  private boolean isWork(ProcessFacts child) {
    return !isWatchdog.test(child.group()) && (!adoptsStrangers || marks.areOn(child));
  }

  private void addWithDescendants(
      Collection<ProcessHandle> ancestors, Map<Long, List<ProcessHandle>> unvisited) {
    Queue<ProcessHandle> queue = new ArrayDeque<>(ancestors);
    for (ProcessHandle next = queue.poll(); next != null; next = queue.poll()) {
      members.add(next);
      List<ProcessHandle> children = unvisited.remove(next.pid());
      if (children != null) {
        queue.addAll(children);
      }
    }
  }
}
