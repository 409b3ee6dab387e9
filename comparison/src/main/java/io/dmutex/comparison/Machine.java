package io.dmutex.comparison;

import io.dmutex.comparison.plan.Effort;
import io.dmutex.comparison.plan.Plan;
import io.dmutex.comparison.results.Setup;
import io.dmutex.comparison.site.Servers;
import io.dmutex.comparison.subject.Family;
import io.dmutex.testkit.server.PostgresServer;
import io.dmutex.testkit.server.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Describes where a run is made. */
final class Machine {
  private static final Path PROCESSORS = Path.of("/proc/cpuinfo");

  /** The libraries whose versions matter, by the names of their jars. */
  private static final Map<String, String> LIBRARIES =
      Map.of(
          "redisson",
          "Redisson",
          "spring-integration-redis",
          "Spring Integration",
          "curator-recipes",
          "Curator",
          "lettuce-core",
          "Lettuce",
          "jedis",
          "Jedis",
          "zookeeper",
          "ZooKeeper",
          "shedlock-core",
          "ShedLock",
          "postgresql",
          "pgjdbc");

  private Machine() {}

  static Setup describe(Plan plan, Servers servers, Set<Family> own) throws IOException {
    Map<String, String> versions = libraries();
    versions.put("Java", System.getProperty("java.version"));
    if (!own.contains(Family.REDIS) && !plan.subjectsOf(Family.REDIS).isEmpty()) {
      RedisServer redis = (RedisServer) servers.processes(Family.REDIS).get(0);
      field(redis.command("INFO", "server").get(0).lines(), "redis_version")
          .ifPresent(version -> versions.put("Redis", version));
    }
    if (!own.contains(Family.POSTGRESQL) && !plan.subjectsOf(Family.POSTGRESQL).isEmpty()) {
      PostgresServer postgres = (PostgresServer) servers.processes(Family.POSTGRESQL).get(0);
      versions.put("PostgreSQL", postgres.sql("show server_version").get(0));
    }
    Effort effort = plan.effort();
    return new Setup(
        Instant.now().truncatedTo(ChronoUnit.SECONDS).toString(),
        hardware(),
        versions,
        !own.isEmpty(),
        effort.lease().toMillis() / 1e3,
        effort.rounds(),
        effort.round().toMillis() / 1e3);
  }

  private static String hardware() throws IOException {
    List<String> facts = Files.exists(PROCESSORS) ? Files.readAllLines(PROCESSORS) : List.of();
    return "%d cores of %s, %s"
        .formatted(
            Runtime.getRuntime().availableProcessors(),
            field(facts.stream(), "model name").orElse(System.getProperty("os.arch")),
            System.getProperty("os.name"));
  }

  private static Map<String, String> libraries() {
    Map<String, String> versions = new TreeMap<>();
    String classPath = System.getProperty("java.class.path");
    LIBRARIES.forEach(
        (jar, name) ->
            Pattern.compile("[/\\\\]" + jar + "-(\\d[\\d.]*\\d)[\\w.]*\\.jar")
                .matcher(classPath)
                .results()
                .forEach(found -> versions.put(name, found.group(1))));
    return versions;
  }

  private static Optional<String> field(Stream<String> lines, String name) {
    return lines
        .filter(line -> line.startsWith(name))
        .map(line -> line.substring(line.indexOf(':') + 1).strip())
        .findFirst();
  }
}
