package io.dmutex.comparison.report;

import java.util.List;

/** Which backend suits whom. */
final class ChoiceSection {
  private ChoiceSection() {}

  static Section of() {
    Table table = Table.ofProse("Backends", "Choose", "When");
    table.add(
        "Redis",
        "You run Redis already, and can do without new grants for about a lease after a restart or"
            + " a failover.");
    table.add(
        "Redlock",
        "One Redis server's failure must not pause grants, nor a partition give two holders, and"
            + " you can do with a slower lock.");
    table.add("ZooKeeper", "You want the strongest promises, or share locks with Curator.");
    table.add(
        "PostgreSQL",
        "You run PostgreSQL already and want no further server, and can do without new grants for"
            + " a little over a lease after a crash or a failover.");
    table.add(
        "Central",
        "You have three or more replicas and no server. It suits most loads and any size of group.");
    table.add(
        "Ricart-Agrawala",
        "A small group is far apart, and its locks are sometimes free and sometimes fought over.");
    table.add("Token ring", "Every member wants the same lock nearly all the time.");
    table.add(
        "A plain SET NX PX",
        "Locks are rarely contended, and you need no renewal, order, token or notice of loss.");
    return new Section("Which to choose", List.of(), List.of(), List.of(table));
  }
}
