package io.dmutex.comparison.faults.deployment;

import io.dmutex.comparison.faults.schedule.Fault;
import io.dmutex.comparison.faults.schedule.Scene;
import io.dmutex.testkit.server.RedisServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/** The ways in which a Redis primary loses keys with no failover. Each costs a restart wait. */
final class RedisDataLoss {
  private static final int MAX_SPIKES = 50;

  private final String whom;
  private final Function<Scene, List<RedisServer>> victims;
  private final Supplier<List<RedisServer>> primaries;
  private final Runnable awaitServing;
  private final double waitLeases;

  /**
   * Describes whom the faults strike.
   *
   * @param primaries every server that could be a victim
   * @param awaitServing waits until a restarted server takes writes again
   * @param waitLeases the longest restart wait. A primary that was once promoted and is found empty
   *     cannot tell that from another failover, and waits as long as after one.
   */
  RedisDataLoss(
      String whom,
      Function<Scene, List<RedisServer>> victims,
      Supplier<List<RedisServer>> primaries,
      Runnable awaitServing,
      double waitLeases) {
    this.whom = whom;
    this.victims = victims;
    this.primaries = primaries;
    this.awaitServing = awaitServing;
    this.waitLeases = waitLeases;
  }

  /** Each comes with the holder connected, when it must keep its hold, and with it cut off. */
  List<Fault> faults() {
    return Stream.of(
            loss("flush " + whom, (server, scene) -> server.command("FLUSHALL")),
            loss(
                "evict from " + whom + " under volatile-lru",
                (server, scene) -> evict(server, scene, "volatile-lru")),
            loss(
                "evict from " + whom + " under allkeys-lru",
                (server, scene) -> evict(server, scene, "allkeys-lru")),
            loss(
                "restart " + whom + " empty",
                (server, scene) -> restart(scene, server::restartEmpty)),
            loss(
                    "restart " + whom + " from an old snapshot",
                    (server, scene) -> restart(scene, () -> restoreSnapshot(server)))
                .preparedBy(() -> primaries.get().forEach(server -> server.command("SAVE"))))
        .flatMap(fault -> fault.alsoWithHolderCutOff().stream())
        .toList();
  }

  private Fault loss(String name, BiConsumer<RedisServer, Scene> lose) {
    return Fault.harmless(
            name,
            scene -> {
              victims.apply(scene).forEach(server -> lose.accept(server, scene));
              scene.withhold(waitLeases);
              return Fault.Repair.NONE;
            })
        .forgetful();
  }

  private void restart(Scene scene, Runnable restart) {
    scene.pauseFor(
        () -> {
          restart.run();
          awaitServing.run();
        });
  }

  /** Under allkeys-lru the spike may be evicted before the lock is, so it is repeated. */
  private static void evict(RedisServer server, Scene scene, String policy) {
    String lock = AnyRedis.keyOf(scene.pinned().lock());
    server.command("CONFIG", "SET", "maxmemory-policy", policy);
    for (int i = 0; i < MAX_SPIKES; i++) {
      // In the lock's slot. Its name decides a tie between keys that were used in the same second.
      String spike = "{" + lock + "}spike" + i;
      server.command("SETRANGE", spike, String.valueOf(AnyRedis.MAX_MEMORY), "x");
      boolean evicted = server.command("EXISTS", lock).equals(List.of("0"));
      server.command("DEL", spike);
      if (evicted) {
        return;
      }
    }
    throw new IllegalStateException(server + " did not evict " + lock + " under " + policy);
  }

  /** The server reads only its append-only file, which may be a plain snapshot. */
  private static void restoreSnapshot(RedisServer server) {
    Path folder = Path.of(server.command("CONFIG", "GET", "dir").get(1));
    server.kill();
    try {
      byte[] snapshot = Files.readAllBytes(folder.resolve("dump.rdb"));
      FileSystemUtils.deleteRecursively(folder.resolve("appendonlydir"));
      Files.write(folder.resolve("appendonly.aof"), snapshot);
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot restore the snapshot of " + server, e);
    }
    server.restart();
  }
}
