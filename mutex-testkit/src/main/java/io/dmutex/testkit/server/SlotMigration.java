package io.dmutex.testkit.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;

/** A cluster slot between two primaries, for as long as the test likes. */
public final class SlotMigration {
  private final RedisCluster cluster;
  private final String slot;
  private final RedisServer source;
  private final RedisServer target;

  SlotMigration(RedisCluster cluster, int slot, RedisServer source, RedisServer target) {
    this.cluster = cluster;
    this.slot = String.valueOf(slot);
    this.source = source;
    this.target = target;
    if (source.equals(target)) {
      throw new IllegalArgumentException(target + " already owns slot " + slot);
    }
    target.command("CLUSTER", "SETSLOT", this.slot, "IMPORTING", RedisCluster.idOf(source));
    source.command("CLUSTER", "SETSLOT", this.slot, "MIGRATING", RedisCluster.idOf(target));
  }

  /** Moves up to so many of the slot's keys in one step, and returns how many there were. */
  public int moveKeys(int most) {
    List<String> keys =
        source.binaryCommand("CLUSTER", "GETKEYSINSLOT", slot, String.valueOf(most));
    if (!keys.isEmpty()) {
      List<String> command =
          new ArrayList<>(
              List.of("MIGRATE", target.host(), String.valueOf(target.port()), "", "0", "10000"));
      String password = target.access.password();
      if (password != null) {
        command.addAll(List.of("AUTH", new String(password.getBytes(UTF_8), ISO_8859_1)));
      }
      command.add("KEYS");
      command.addAll(keys);
      source.binaryCommand(command.toArray(String[]::new));
    }
    return keys.size();
  }

  /** Moves the remaining keys, and tells every primary who owns the slot now. */
  public void finish() {
    int moved;
    do {
      moved = moveKeys(100);
    } while (moved > 0);
    List<RedisServer> told = new ArrayList<>(List.of(target, source));
    cluster.primaries().stream()
        .filter(node -> !node.equals(target) && !node.equals(source))
        .forEach(told::add);
    String owner = RedisCluster.idOf(target);
    told.forEach(node -> node.command("CLUSTER", "SETSLOT", slot, "NODE", owner));
  }
}
