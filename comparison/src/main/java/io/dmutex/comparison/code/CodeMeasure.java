package io.dmutex.comparison.code;

import io.dmutex.comparison.results.CodeSize;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Counts the lines that each algorithm and backend takes, as a stand-in for "hard to build". */
public final class CodeMeasure {
  private static final String PEER = "mutex-native/src/main/java/io/dmutex/peer/internal/";
  private static final Pattern NOT_CODE = Pattern.compile("(//|/\\*|\\*|--|import |package ).*|");

  private record Part(String name, List<String> paths) {
    Part(String name, String... paths) {
      this(name, List.of(paths));
    }
  }

  private static final List<Part> PARTS =
      List.of(
          new Part(
              "Central coordinator",
              PEER + "algorithm/Central.java",
              PEER + "algorithm/CentralQueue.java"),
          new Part("Ricart-Agrawala", PEER + "algorithm/RicartAgrawala.java"),
          new Part("Token ring", PEER + "algorithm/TokenRing.java"),
          new Part(
              "Shared holds and permits, for the last two",
              PEER + "algorithm/RicartAgrawalaSharing.java",
              PEER + "algorithm/SharersAhead.java",
              PEER + "algorithm/TokenRingSharing.java",
              PEER + "algorithm/Tally.java"),
          new Part("Under all three: views, leases and guests", PEER + "view", PEER + "node"),
          new Part("Under all three: sockets and wire format", PEER + "net", PEER + "wire"),
          new Part("ZooKeeper backend", "mutex-zookeeper/src/main"),
          new Part("Redis backend: both drivers, all topologies", "mutex-redis/src/main"),
          new Part("PostgreSQL backend", "mutex-postgres/src/main"),
          new Part(
              "The engine, shared by all", "mutex-api/src/main/java/io/dmutex/internal/engine"));

  private CodeMeasure() {}

  /** Returns the size of each part in that checkout. */
  public static List<CodeSize> run(Path checkout) throws IOException {
    List<CodeSize> sizes = new ArrayList<>();
    for (Part part : PARTS) {
      long lines = 0;
      for (String path : part.paths()) {
        lines += linesUnder(checkout.resolve(path));
      }
      sizes.add(new CodeSize(part.name(), lines));
    }
    return sizes;
  }

  static long linesUnder(Path path) throws IOException {
    long lines = 0;
    try (Stream<Path> files = Files.walk(path)) {
      for (Path file :
          files.filter(one -> one.toString().matches(".*\\.(java|lua|sql)")).toList()) {
        lines +=
            Files.readAllLines(file).stream()
                .filter(line -> !NOT_CODE.matcher(line.strip()).matches())
                .count();
      }
    }
    return lines;
  }
}
