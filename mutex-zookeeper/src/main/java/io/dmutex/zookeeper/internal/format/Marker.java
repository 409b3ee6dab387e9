package io.dmutex.zookeeper.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.zookeeper.data.Stat;

/**
 * What the clients of one root have agreed on: {@code dmutex/1 STORE REVISION STATE SINCE LEASE
 * FLOOR@ZXID...} in UTF-8.
 *
 * @param store a UUID that changes only when the marker is lost
 * @param revision a UUID that changes with each write
 * @param afterLoss whether a client has reported that there was an earlier marker
 * @param since from when on nothing was forgotten, in milliseconds of the server's clock
 * @param lease the longest that any client has had
 * @param floors the token floors, oldest and lowest first; never empty
 */
public record Marker(
    String store,
    String revision,
    boolean afterLoss,
    long since,
    Duration lease,
    List<Floor> floors) {

  /** Stands for the time or zxid of the marker's own creation, which its writer cannot know. */
  public static final long NOW = -1;

  private static final int MAX_FLOORS = 16;
  private static final String NUMBER = "[0-9]{1,19}";
  private static final Pattern FORM =
      Pattern.compile(
          "dmutex/1 (ID) (ID) (first|lost) (N|now) (N)((?: N@(?:N|now)){1,%d})"
              .formatted(MAX_FLOORS)
              .replace("N", NUMBER)
              .replace("ID", "[0-9a-f-]{36}"));

  /** A floor, which is added to the tokens of the nodes that were created after that zxid. */
  public record Floor(long value, long fromZxid) {}

  /** Returns the marker for a root that has none. */
  public static Marker first(boolean afterLoss, long since, Duration lease, long floor) {
    return new Marker(newId(), newId(), afterLoss, since, lease, List.of(new Floor(floor, 0)));
  }

  /** Reads a marker's node, unless its data has another format. */
  public static Optional<Marker> parse(byte[] data, Stat stat) {
    Matcher form = FORM.matcher(new String(data, UTF_8));
    if (!form.matches()) {
      return Optional.empty();
    }
    try {
      List<Floor> floors = new ArrayList<>();
      for (String floor : form.group(6).strip().split(" ", -1)) {
        String[] parts = floor.split("@", -1);
        floors.add(new Floor(Long.parseLong(parts[0]), number(parts[1], stat.getCzxid())));
      }
      return Optional.of(
          new Marker(
              form.group(1),
              form.group(2),
              form.group(3).equals("lost"),
              number(form.group(4), stat.getCtime()),
              Duration.ofMillis(Long.parseLong(form.group(5))),
              List.copyOf(floors)));
    } catch (NumberFormatException tooLarge) {
      return Optional.empty();
    }
  }

  /** Returns the node's data. */
  public byte[] toBytes() {
    return String.join(
            " ",
            "dmutex/1",
            store,
            revision,
            afterLoss ? "lost" : "first",
            text(since),
            Long.toString(lease.toMillis()),
            floors.stream().map(it -> it.value() + "@" + text(it.fromZxid())).collect(joining(" ")))
        .getBytes(UTF_8);
  }

  /** Returns the highest floor. */
  public long floor() {
    return floors.get(floors.size() - 1).value();
  }

  /**
   * Returns the token of a node. Its floor is the one at its creation, so a holder and an observer
   * compute the same token, and tokens rise along a queue.
   */
  public long tokenOf(long czxid) {
    long floor = floors.get(0).value();
    for (Floor later : floors) {
      floor = later.fromZxid() < czxid ? later.value() : floor;
    }
    return czxid + floor;
  }

  /** Adds what a client knows. The result equals this marker if none of it is news. */
  public Marker merge(boolean sawLoss, Duration longestLease, long minFloor) {
    List<Floor> raised = new ArrayList<>(floors);
    if (minFloor > floor()) {
      raised.add(new Floor(minFloor, NOW));
    }
    return new Marker(
        store,
        revision,
        afterLoss || sawLoss,
        since,
        longestLease.compareTo(lease) > 0 ? longestLease : lease,
        List.copyOf(raised.subList(Math.max(0, raised.size() - MAX_FLOORS), raised.size())));
  }

  /** Returns the same content under a new revision. */
  public Marker revised() {
    return new Marker(store, newId(), afterLoss, since, lease, floors);
  }

  private static long number(String text, long now) {
    return text.equals("now") ? now : Long.parseLong(text);
  }

  private static String text(long number) {
    return number == NOW ? "now" : Long.toString(number);
  }

  private static String newId() {
    return UUID.randomUUID().toString();
  }
}
