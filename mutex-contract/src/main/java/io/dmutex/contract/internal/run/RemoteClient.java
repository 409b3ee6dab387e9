package io.dmutex.contract.internal.run;

import static io.dmutex.contract.internal.run.Waiting.MAX_WAIT;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexOptions;
import io.dmutex.testkit.process.ChildJvm;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.Objects;

/** A client in another JVM, driven by lines on its standard input. */
public final class RemoteClient {
  private final ChildJvm jvm;

  RemoteClient(String uri) {
    jvm = ChildJvm.start(RemoteClient.class);
    jvm.send(uri); // Not as an argument, which any user of the machine can read.
  }

  /** Returns the process. */
  public ChildJvm jvm() {
    return jvm;
  }

  /** Acquires the name and returns the token. It prints {@code lost} if the hold is lost. */
  public long hold(String name) throws InterruptedException {
    jvm.send("hold " + name);
    return Long.parseLong(jvm.await("token"));
  }

  /** Acquires the name with a minimum hold of an hour. */
  public void holdForAtLeastAnHour(String name) throws InterruptedException {
    jvm.send("keep " + name);
    jvm.await("kept");
  }

  /** Joins the name's queue. It prints {@code granted}, and the token, when its turn comes. */
  public void queue(String name) throws InterruptedException {
    jvm.send("queue " + name);
    jvm.await("asked");
  }

  /** Asks whether its hold is valid. It prints {@code valid}, and true or false. */
  public void askIfValid() {
    jvm.send("valid ?");
  }

  void awaitReady() throws InterruptedException {
    jvm.await("ready");
  }

  void kill() {
    jvm.close();
  }

  /** The other JVM's side. It ends with its input. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    MutexClient client = MutexClient.connect(input.readLine());
    SiteClients.warmUp(client);
    System.out.println("ready");
    Hold hold = null;
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      String[] words = line.split(" ", 2);
      switch (words[0]) {
        case "hold" -> {
          hold = client.mutex(words[1]).acquire(MAX_WAIT);
          hold.onLost(loss -> System.out.println("lost"));
          System.out.println("token " + hold.fencingToken());
        }
        case "keep" -> {
          MutexOptions options = MutexOptions.defaults().withMinHold(Duration.ofHours(1));
          hold = client.mutex(words[1], options).acquire(MAX_WAIT);
          System.out.println("kept");
        }
        case "queue" -> {
          client
              .mutex(words[1])
              .acquireAsync(MAX_WAIT.multipliedBy(100))
              .thenAccept(next -> System.out.println("granted " + next.fencingToken()));
          System.out.println("asked");
        }
        default -> System.out.println("valid " + Objects.requireNonNull(hold).isValid());
      }
    }
    Runtime.getRuntime().halt(0);
  }
}
