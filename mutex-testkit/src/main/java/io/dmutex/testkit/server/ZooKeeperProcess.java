package io.dmutex.testkit.server;

import io.dmutex.testkit.internal.DataFolder;
import io.dmutex.testkit.internal.Threads;
import io.dmutex.testkit.process.ChildJvm;
import io.dmutex.testkit.tls.Certificates;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import org.apache.zookeeper.server.quorum.QuorumPeerMain;
import org.jspecify.annotations.Nullable;

/** Runs ZooKeeper's own main class in another JVM, where it can be frozen and configured freely. */
final class ZooKeeperProcess implements Launcher {
  private final int id;
  private final Map<String, String> config;
  private final List<String> jvmOptions;
  private final @Nullable ServerTls tls;
  private final DataFolder folder = new DataFolder("dmutex-zookeeper-");
  private @Nullable ChildJvm jvm;

  ZooKeeperProcess(
      int id, Map<String, String> config, List<String> jvmOptions, @Nullable ServerTls tls) {
    this.id = id;
    this.config = config;
    this.jvmOptions = jvmOptions;
    this.tls = tls;
  }

  /** Returns the folder whose jars replace this JVM's ZooKeeper, if the environment names one. */
  static Optional<Path> otherVersion() {
    return Optional.of(Source.setting("DMUTEX_ZOOKEEPER_JARS", ""))
        .filter(setting -> !setting.isEmpty())
        .map(Path::of);
  }

  @Override
  public void start() throws IOException {
    Properties settings = new Properties();
    settings.put("dataDir", folder.path().toString());
    if (tls != null) {
      addTls(settings, tls);
    }
    settings.putAll(config);
    Path file = folder.path().resolve("zoo.cfg");
    try (OutputStream out = Files.newOutputStream(file)) {
      settings.store(out, null);
    }
    Files.writeString(folder.path().resolve("myid"), id + "\n");
    List<String> options = new ArrayList<>(jvmOptions);
    Optional<Path> jars = otherVersion();
    if (jars.isPresent()) {
      options.addAll(List.of("-cp", classPathAfter(jars.get())));
    }
    jvm = ChildJvm.start(options, Main.class, file.toString());
  }

  @Override
  public boolean isRunning() {
    return jvm != null && jvm.isAlive();
  }

  /** ZooKeeper has no orderly way out: SIGTERM ends it just as abruptly. */
  @Override
  public void stop(boolean gracefully) {
    Objects.requireNonNull(jvm).close();
  }

  @Override
  public void freeze(boolean frozen) throws InterruptedException {
    Objects.requireNonNull(jvm).signal(frozen ? "STOP" : "CONT");
  }

  @Override
  public void erase() throws IOException {
    folder.delete();
  }

  @Override
  public String log() {
    return jvm == null ? "" : jvm.output();
  }

  private static String classPathAfter(Path jars) throws IOException {
    // Without this check, a wrong folder would quietly test the version in this JVM.
    try (DirectoryStream<Path> found = Files.newDirectoryStream(jars, "zookeeper-[0-9]*.jar")) {
      if (!found.iterator().hasNext()) {
        throw new NoSuchFileException(jars.toString());
      }
    } catch (NoSuchFileException | NotDirectoryException e) {
      throw new IOException("DMUTEX_ZOOKEEPER_JARS is no folder with a ZooKeeper jar: " + jars, e);
    }
    return jars + File.separator + "*" + File.pathSeparator + System.getProperty("java.class.path");
  }

  private void addTls(Properties settings, ServerTls secure) throws IOException {
    Certificates files = secure.certificates();
    Path keyStore = folder.path().resolve("identity.pem");
    Files.writeString(
        keyStore,
        Files.readString(files.serverKeyFile()) + Files.readString(files.serverCertFile()));
    settings.put("serverCnxnFactory", "org.apache.zookeeper.server.NettyServerCnxnFactory");
    settings.put("ssl.keyStore.location", keyStore.toString());
    settings.put("ssl.trustStore.location", files.caFile().toString());
    settings.put("ssl.clientAuth", secure.mutual() ? "need" : "none");
    settings.put("ssl.hostnameVerification", "false"); // A client's certificate names no host.
  }

  /** The other JVM's side. */
  public static final class Main {
    private Main() {}

    /** Runs the server until the test's JVM ends, in whatever way. */
    public static void main(String[] arguments) throws IOException {
      Threads.start("zookeeper", () -> QuorumPeerMain.main(arguments));
      System.in.transferTo(OutputStream.nullOutputStream());
      Runtime.getRuntime().halt(0);
    }
  }
}
