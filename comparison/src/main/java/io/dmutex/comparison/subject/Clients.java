package io.dmutex.comparison.subject;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Several clients of one subject. */
public final class Clients implements AutoCloseable {
  /** Longer than a cold start, which takes a lease. */
  public static final Duration PATIENCE = Duration.ofSeconds(90);

  private final List<Locks> all = new ArrayList<>();

  private Clients() {}

  /** Opens a client for each URI, without waiting for them. */
  public static Clients connect(Subject subject, List<String> uris) {
    return connect(subject::connect, uris);
  }

  /** Does the same with clients that the caller makes. */
  public static Clients connect(Function<String, Locks> connect, List<String> uris) {
    Clients clients = new Clients();
    try {
      uris.forEach(uri -> clients.all.add(connect.apply(uri)));
      return clients;
    } catch (RuntimeException e) {
      clients.close();
      throw e;
    }
  }

  /** Waits for every client, then moves a leader to the end, so that the first is a typical one. */
  public void awaitReady() throws InterruptedException {
    for (Locks client : all) {
      Job.run("connecting", client::awaitReady).await(PATIENCE);
    }
    List<Locks> leaders = all.stream().filter(Locks::leads).toList();
    all.removeAll(leaders);
    all.addAll(leaders);
  }

  /** Returns the clients. */
  public List<Locks> all() {
    return List.copyOf(all);
  }

  /** Returns one client. */
  public Locks get(int index) {
    return all.get(index);
  }

  @Override
  public void close() {
    all.forEach(Locks::close);
    all.clear();
  }
}
