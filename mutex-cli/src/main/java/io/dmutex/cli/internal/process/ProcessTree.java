package io.dmutex.cli.internal.process;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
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

/**
 * A command and everything it started. A process group of its own would cost the command its
 * terminal, so members are found by descent and, since an orphan has none, by a variable that they
 * inherit. Parents come before their children, or a shell would go on to its next line.
 */
final class ProcessTree {
  private final ProcessHandle root;
  private final String mark;
  private final Set<ProcessHandle> members = new LinkedHashSet<>();
  private final Set<ProcessHandle> asked = new HashSet<>();
  private final Set<ProcessHandle> olderThanUs = new HashSet<>();

  /** Takes the command's process, and a {@code NAME=value} that only it was started with. */
  ProcessTree(ProcessHandle root, String mark) {
    this.root = root;
    this.mark = mark;
    members.add(root);
  }

  /** Tells whether nothing is left running. Searches only when all known members have ended. */
  boolean hasEnded() {
    members.removeIf(ProcessTree::hasEnded);
    if (members.isEmpty()) {
      search();
    }
    return members.isEmpty();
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

  /** Passes on a signal: one that stops work to all, and any other to the command alone. */
  void forward(Signal signal) {
    if (signal.name().equals("TERM")) {
      terminate();
    } else if (signal.stops()) {
      search();
      members.stream()
          .filter(member -> ProcessFacts.of(member).filter(it -> !it.ignores(signal)).isPresent())
          .forEach(asked::add);
      send(signal, signal.name().equals("INT") ? beyondTerminal() : members);
    } else if (root.isAlive()) {
      send(signal, List.of(root));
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

  /** Java itself can send only TERM and KILL. */
  private static void send(Signal signal, Collection<ProcessHandle> targets) {
    List<String> kill = new ArrayList<>(List.of("/bin/sh", "-c", "kill -s \"$@\"", "sh"));
    kill.add(signal.name());
    targets.forEach(target -> kill.add(Long.toString(target.pid())));
    try {
      new ProcessBuilder(kill)
          .redirectOutput(Redirect.DISCARD)
          .redirectError(Redirect.DISCARD)
          .start();
    } catch (IOException e) {
      if (signal.stops()) {
        targets.forEach(ProcessHandle::destroy); // With no shell, TERM says nearly the same.
      }
    }
  }

  /** Looks for new members. The first search costs many times as much as a later one. */
  void search() {
    Map<Long, List<ProcessHandle>> children = new HashMap<>();
    List<ProcessHandle> marked = new ArrayList<>();
    long ourStart =
        ProcessFacts.of(ProcessHandle.current()).map(ProcessFacts::startedAt).orElse(0L);
    for (ProcessHandle process : ProcessHandle.allProcesses().toList()) {
      if (olderThanUs.contains(process)) {
        continue;
      }
      Optional<ProcessFacts> facts = ProcessFacts.of(process);
      // Reading the environment of a process that hangs would hang us too, so spare the older ones.
      if (facts.isPresent() && facts.get().startedAt() < ourStart) {
        olderThanUs.add(process);
        continue;
      }
      long parent = process.parent().map(ProcessHandle::pid).orElse(0L);
      children.computeIfAbsent(parent, pid -> new ArrayList<>()).add(process);
      if (facts.isPresent() && facts.get().hasVariable(mark)) {
        marked.add(process);
      }
    }
    members.removeIf(ProcessTree::hasEnded); // Their ids may be another's by now.
    addWithDescendants(members, children);
    addWithDescendants(marked, children);
    members.removeIf(ProcessTree::hasEnded);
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
