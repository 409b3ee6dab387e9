package io.dmutex.contract.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.testkit.process.ChildJvm;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * A client in a JVM whose name server can be made to hang. That JVM's hosts file is then a pipe
 * that nobody writes to, so this needs a Unix-like system.
 */
public final class StalledNames implements AutoCloseable {
  /** The one name that resolves, to 127.0.0.1. The machine's own does not. */
  public static final String HOST = "server.test";

  private final Path hosts;
  private final Path pipe;
  private final ChildJvm jvm;

  /** Returns once the client's {@code connect} has, with the name server hanging all the while. */
  public StalledNames(Path folder, String uri) throws IOException, InterruptedException {
    hosts = folder.resolve("hosts");
    pipe = folder.resolve("pipe");
    assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor()).isZero();
    stall();
    List<String> options =
        List.of(
            "-Djdk.net.hosts.file=" + hosts,
            "-Dsun.net.inetaddr.ttl=0",
            "-Dsun.net.inetaddr.negative.ttl=0");
    jvm = ChildJvm.start(options, Main.class, uri);
    jvm.await("connected");
  }

  /** Makes every look-up from now on hang. */
  public void stall() throws IOException {
    Files.move(Files.createSymbolicLink(hosts.resolveSibling("next"), pipe), hosts, ATOMIC_MOVE);
  }

  /** Answers from now on. The look-ups that hang find nothing. */
  public void answer() throws IOException {
    Path next = Files.writeString(hosts.resolveSibling("next"), "127.0.0.1 " + HOST + "\n");
    Files.move(next, hosts, ATOMIC_MOVE);
    new RandomAccessFile(pipe.toFile(), "rw").close();
  }

  /** Takes and releases a lock, and returns the host that its holder was shown on. */
  public String lock() throws InterruptedException {
    jvm.send("lock");
    return jvm.await("held on ");
  }

  @Override
  public void close() {
    jvm.close();
  }

  /** The other JVM's side. */
  public static final class Main {
    private Main() {}

    /** Connects to the URI, and locks once for each line of input. */
    public static void main(String[] arguments) throws Exception {
      BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      try (MutexClient client = MutexClient.connect(arguments[0])) {
        System.out.println("connected");
        while (input.readLine() != null) {
          Hold hold = client.mutex("a").acquire(Duration.ofSeconds(60));
          String host = client.admin().inspect("a").orElseThrow().host();
          hold.close();
          System.out.println("held on " + host);
        }
      }
    }
  }
}
