package io.dmutex.peer.processes;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.MutexOptions;
import io.dmutex.MutexUnavailableException;
import io.dmutex.internal.MutexClients;
import io.dmutex.internal.config.Address;
import io.dmutex.internal.config.MutexUri;
import io.dmutex.peer.Group;
import io.dmutex.peer.internal.PeerBackend;
import io.dmutex.testkit.process.ChildJvm;
import io.netty.util.Version;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;

/** A member or a guest in a JVM of its own, which answers each command with one line. */
public final class PeerProcess implements AutoCloseable {
  private static final MutexOptions AN_HOUR =
      MutexOptions.defaults().withMinHold(Duration.ofHours(1));

  private final ChildJvm jvm;

  /** Starts a process that dials each listed member, in {@code detours}, at another address. */
  PeerProcess(List<String> jvmOptions, String uri, Map<Address, String> detours) {
    List<String> arguments = new ArrayList<>(List.of(uri));
    detours.forEach((member, detour) -> arguments.addAll(List.of(member.toString(), detour)));
    jvm = ChildJvm.start(jvmOptions, PeerProcess.class, arguments.toArray(String[]::new));
  }

  /** Begins to wait for a lock. */
  void ask(String name) throws InterruptedException {
    call("ask", name);
  }

  /** Returns the token, once the lock that was asked for is granted. */
  long awaitGrant(String name) throws InterruptedException {
    return Long.parseLong(call("await", name));
  }

  long hold(String name) throws InterruptedException {
    ask(name);
    return awaitGrant(name);
  }

  void holdForAtLeastAnHour(String name) throws InterruptedException {
    call("job", name);
  }

  boolean holds(String name) throws InterruptedException {
    return Boolean.parseBoolean(call("holds", name));
  }

  void release(String name) throws InterruptedException {
    call("release", name);
  }

  /** Returns "granted", "busy" or "unavailable". */
  String tryOnce(String name) throws InterruptedException {
    return call("try", name);
  }

  void awaitView(int size) throws InterruptedException {
    call("view", size);
  }

  Address leader() throws InterruptedException {
    return Address.parse(call("check", "leader"), Address.PORT_REQUIRED);
  }

  String nettyVersions() throws InterruptedException {
    return call("netty", "versions");
  }

  /** Closes the client, and waits for the process to end. */
  void leave() throws InterruptedException {
    call("leave", "now");
    jvm.awaitExit();
  }

  /** Ends the process as {@code kill -9} does. */
  @Override
  public void close() {
    jvm.close();
  }

  private String call(String command, Object argument) throws InterruptedException {
    jvm.send(command + " " + argument);
    return jvm.await("answer");
  }

  public static void main(String[] arguments) throws IOException {
    Map<Address, Address> detours = new HashMap<>();
    for (int i = 1; i < arguments.length; i += 2) {
      detours.put(Address.parse(arguments[i], 0), Address.parse(arguments[i + 1], 0));
    }
    MutexUri uri = MutexUri.parse(arguments[0]);
    MutexClient client = MutexClients.of(PeerBackend.open(uri, to -> detours.getOrDefault(to, to)));
    Map<String, CompletableFuture<Hold>> attempts = new HashMap<>();
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      String[] words = line.split(" ", 2);
      System.out.println("answer " + run(client, attempts, words[0], words[1]));
      if (words[0].equals("leave")) {
        System.exit(0);
      }
    }
  }

  private static Object run(
      MutexClient client, Map<String, CompletableFuture<Hold>> attempts, String verb, String word) {
    CompletableFuture<Hold> attempt = attempts.get(word);
    return switch (verb) {
      case "ask" -> attempts.put(word, client.mutex(word).acquireAsync(Group.TIMEOUT));
      case "job" -> client.mutex(word, AN_HOUR).acquireAsync(Group.TIMEOUT).join().id();
      case "await" -> attempt.join().fencingToken();
      case "holds" -> attempt.isDone() && attempt.join().isValid();
      case "release" -> attempt.join().releaseAsync().exceptionally(lost -> null).join();
      case "try" -> tryOnce(client, word);
      case "check" -> Group.finding(client, word);
      case "netty" ->
          new TreeSet<>(
              Version.identify().values().stream().map(Version::artifactVersion).toList());
      case "view" -> {
        Group.awaitView(client, Integer.parseInt(word));
        yield "formed";
      }
      default -> {
        client.close();
        yield "left";
      }
    };
  }

  private static String tryOnce(MutexClient client, String name) {
    try {
      return client.mutex(name).tryAcquire().map(Hold::releaseAsync).isPresent()
          ? "granted"
          : "busy";
    } catch (MutexUnavailableException e) {
      return "unavailable";
    }
  }
}
