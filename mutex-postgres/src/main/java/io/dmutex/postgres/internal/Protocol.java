package io.dmutex.postgres.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dmutex.internal.config.RestartWait;
import io.dmutex.internal.lease.Operation;
import io.dmutex.internal.lease.Reply;
import io.dmutex.internal.lease.Status;
import io.dmutex.internal.lease.StoreRequest;
import io.dmutex.internal.lease.StoreState;
import io.dmutex.spi.Holder;
import io.dmutex.spi.LockRequest;
import io.dmutex.spi.RestartWaitException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The client's side of the procedures in {@code schema.sql}, and what it remembers of the server,
 * to tell one that has forgotten it. Only the {@link Worker}'s thread uses it.
 */
final class Protocol {
  static final String ID_PATTERN = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}";

  /** Whoever draws a multiple of this vacuums. It is odd, since every other draw may go by hint. */
  private static final int DRAWS_PER_VACUUM = 10_007;

  private final PostgresSettings settings;
  private final String client;
  private final Runnable onNewMarker;
  private final Runnable onVacuumDue;
  private final Duration lease;
  private final String run;

  private Horizons horizons = new Horizons();
  private long marker;
  private long longestLeaseMillis;
  private long tokenFloor;
  private long highestToken;
  private long reviewedAt;
  private long sweepRound = ThreadLocalRandom.current().nextInt(1 << 30);

  Protocol(PostgresSettings settings, String client, Runnable onNewMarker, Runnable onVacuumDue) {
    this.onVacuumDue = onVacuumDue;
    this.settings = settings;
    this.client = client;
    this.onNewMarker = onNewMarker;
    lease = settings.client().timing().lease();
    tokenFloor = settings.client().tokenFloor();
    run = settings.sql("call dmutex.run(?, ?, ?, ?, ?, ?, ?::uuid[], ?, ?, ?, ?, ?, null)");
  }

  /** Runs the requests in one transaction, and returns a reply for each. */
  List<Reply> run(Session session, List<StoreRequest> requests) throws SQLException {
    // The server must have a record of this lease for as long as what it grants now may last.
    if (System.nanoTime() - reviewedAt > lease.toNanos() / 2) {
      review(session);
    }
    BitSet needless = needlessPasses(requests);
    List<StoreRequest> needed =
        IntStream.range(0, requests.size())
            .filter(i -> !needless.get(i))
            .mapToObj(requests::get)
            .toList();
    while (true) {
      long sentAt = System.nanoTime();
      String[] answer = call(session, needed);
      if (answer.length > 0) {
        List<Reply> replies = repliesOf(answer, needed, sentAt);
        Reply done = new Reply(Status.DONE, 0, 0, "", sentAt, replies.get(0).state());
        needless.stream().forEach(i -> replies.add(i, done));
        return replies;
      }
      review(session);
    }
  }

  void review(Session session) throws SQLException {
    long sentAt = System.nanoTime();
    long before = marker;
    marker =
        session.row(
            settings.sql("call dmutex.review(?, ?, ?, ?, ?, ?, ?)"),
            row -> {
              longestLeaseMillis = row.getLong("longest_lease_millis");
              tokenFloor = row.getLong("floor");
              return row.getLong("known_marker");
            },
            leaseMillis(),
            RestartWait.DEFAULT.onFirstUse(lease).toMillis(),
            session.loopback,
            highestToken,
            marker,
            longestLeaseMillis,
            tokenFloor);
    reviewedAt = sentAt;
    if (before != 0 && before != marker) {
      horizons = new Horizons();
      onNewMarker.run();
    }
  }

  /** Removes some of what dead clients have left, and tells whether to go on at once. */
  boolean sweep(Session session) throws SQLException {
    boolean more =
        session.row(
            settings.sql("call dmutex.sweep(?, null)"), row -> row.getBoolean(1), sweepRound);
    if (!more) {
      sweepRound++;
      horizons.age();
    }
    return more;
  }

  /** Autovacuum comes once a minute, and indexes never shrink from what they reach by then. */
  void vacuum(Session session) throws SQLException {
    if (session.row(settings.sql("select dmutex.is_quick_to_vacuum()"), row -> row.getBoolean(1))) {
      // Truncating would wait for the table to be idle.
      session.execute(settings.sql("vacuum (skip_locked, truncate off) dmutex.attempts"));
    }
  }

  private String[] call(Session session, List<StoreRequest> requests) throws SQLException {
    Duration restartWait = settings.client().restartWait().configured();
    return session.row(
        run,
        row -> (String[]) row.getArray(1).getArray(),
        marker,
        client,
        leaseMillis(),
        restartWait == null ? null : restartWait.toMillis(),
        requests.stream().map(each -> each.operation().name()).toArray(String[]::new),
        requests.stream().map(each -> each.lock().name().getBytes(UTF_8)).toArray(byte[][]::new),
        requests.stream().map(each -> each.lock().id()).toArray(String[]::new),
        requests.stream().mapToLong(StoreRequest::number).toArray(),
        requests.stream().mapToInt(each -> each.lock().limit()).toArray(),
        requests.stream().mapToLong(StoreRequest::minHoldLeftMillis).toArray(),
        requests.stream().map(each -> encode(each.lock().holder())).toArray(byte[][]::new),
        requests.stream().mapToLong(each -> horizons.of(each.lock().name())).toArray());
  }

  /** A pass is needless if its heir leaves by the same call, since that inherits too. */
  private static BitSet needlessPasses(List<StoreRequest> requests) {
    BitSet needless = new BitSet();
    Set<List<String>> leaveLater = new HashSet<>();
    for (int i = requests.size() - 1; i >= 0; i--) {
      StoreRequest request = requests.get(i);
      LockRequest lock = request.lock();
      if (request.operation().equals(Operation.PASS)) {
        needless.set(i, leaveLater.contains(List.of(lock.name(), lock.id())));
        leaveLater.add(List.of(lock.name(), request.passedFrom()));
      } else if (request.operation().equals(Operation.LEAVE) && request.number() > 0) {
        leaveLater.add(List.of(lock.name(), lock.id()));
      }
    }
    return needless;
  }

  private List<Reply> repliesOf(String[] answer, List<StoreRequest> requests, long sentAt) {
    StoreState state = new State(answer[0], Long.parseLong(answer[1]));
    List<Reply> replies = new ArrayList<>();
    for (int i = 0; i < requests.size(); i++) {
      String[] words = answer[i + 2].split(" ", -1);
      long number = numberAt(words, 1);
      if (number > highestToken && number % DRAWS_PER_VACUUM == 0) {
        onVacuumDue.run();
      }
      highestToken = Math.max(highestToken, Math.max(number, requests.get(i).number()));
      if (numberAt(words, 2) > 0) {
        horizons.note(requests.get(i).lock().name(), numberAt(words, 2));
      }
      long pollAfter = MILLISECONDS.toNanos(numberAt(words, 3));
      String behind = words.length > 4 ? words[4] : "";
      replies.add(new Reply(Status.valueOf(words[0]), number, pollAfter, behind, sentAt, state));
    }
    return replies;
  }

  private long leaseMillis() {
    return lease.plusNanos(999_999).toMillis();
  }

  private static long numberAt(String[] words, int index) {
    return index < words.length ? Long.parseLong(words[index]) : 0;
  }

  private static byte[] encode(Holder holder) {
    return (holder.pid() + " " + holder.hostAndThread() + " " + holder.label()).getBytes(UTF_8);
  }

  static Holder decode(byte[] holder) {
    String[] parts = new String(holder, UTF_8).split(" ", 3);
    return Holder.read(parts[1], Long.parseLong(parts[0]), parts[2]);
  }

  private static final class State implements StoreState {
    private final @Nullable RestartWaitException wait;

    State(String reason, long waitLeftMillis) {
      String clause =
          switch (reason) {
            case "recovered" -> "it has crashed, or taken over from another primary";
            case "restarted" -> "it has restarted";
            default -> "it is new, or has lost its data";
          };
      wait =
          waitLeftMillis == 0
              ? null
              : new RestartWaitException(clause, Duration.ofMillis(waitLeftMillis));
    }

    @Override
    public @Nullable RestartWaitException restartWait() {
      return wait == null || wait.timeLeft().isZero() ? null : wait;
    }

    /** The server's sequence has the floor in it. */
    @Override
    public long fencingToken(long drawn) {
      return drawn;
    }
  }
}
