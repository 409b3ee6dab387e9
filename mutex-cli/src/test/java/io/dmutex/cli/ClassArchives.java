package io.dmutex.cli;

import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The tests start some 150 JVMs, which spend half their time on loading classes. An archive of
 * those that one run has loaded saves that. A JVM that cannot make or use one does without.
 */
final class ClassArchives {
  private static final Map<Backend, File> ARCHIVES = new ConcurrentHashMap<>();

  private ClassArchives() {}

  static String javaOptionsFor(String uri) {
    Backend backend = Backend.REDIS;
    if (uri.startsWith("zookeeper")) {
      backend = Backend.ZOOKEEPER;
    } else if (uri.contains("postgres")) {
      backend = Backend.POSTGRES;
    } else if (uri.startsWith("central")) {
      backend = Backend.NATIVE;
    }
    return "-Xlog:disable -XX:+UseSerialGC -XX:SharedArchiveFile="
        + ARCHIVES.computeIfAbsent(backend, ClassArchives::record);
  }

  private static File record(Backend backend) {
    try {
      File archive = File.createTempFile("dmutex", ".jsa");
      archive.deleteOnExit();
      ProcessBuilder run =
          new ProcessBuilder(
              CliTestBase.SCRIPT.toString(), "run", "-w", "60", "first", "--", "true");
      run.environment().put("JAVA_HOME", System.getProperty("java.home"));
      run.environment().put("DMUTEX_JAR", CliTestBase.JAR.toString());
      run.environment().put("DMUTEX_URI", backend.uri());
      run.environment().put("DMUTEX_JAVA_OPTIONS", "-XX:ArchiveClassesAtExit=" + archive);
      run.redirectOutput(Redirect.DISCARD).redirectError(Redirect.DISCARD).start().waitFor();
      return archive;
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
