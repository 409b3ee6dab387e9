package io.dmutex.peer.internal.node;

import static io.dmutex.peer.internal.node.Visits.NO_VISIT;

import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.peer.internal.node.Visits.Acquire;
import io.dmutex.peer.internal.node.Visits.Dismiss;
import io.dmutex.peer.internal.node.Visits.End;
import io.dmutex.peer.internal.node.Visits.Farewell;
import io.dmutex.peer.internal.node.Visits.Kind;
import io.dmutex.peer.internal.node.Visits.News;
import io.dmutex.peer.internal.node.Visits.Ping;
import io.dmutex.peer.internal.node.Visits.Pong;
import io.dmutex.peer.internal.node.Visits.Welcome;
import io.dmutex.peer.internal.view.Environment;
import io.dmutex.peer.internal.view.Lease;
import io.dmutex.peer.internal.view.Link;
import io.dmutex.spi.Attempt;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * A member's side of its guests' visits. A guest's holds are freed only when the guest says so, or
 * when they can no longer be valid.
 */
final class Reception {
  private static final String SHUTTING_DOWN = "its member is shutting down";
  private static final int MOST_VISITS = 10_000;
  private static final int MOST_SURVEYS_OF_A_VISIT = 1_000;

  /** A guest with this many answers untaken is not listened to until it takes some. */
  private static final int LONGEST_BACKLOG = 16 * Link.WINDOW;

  /** The member. */
  interface Host {
    /** Returns the nanoseconds of standing that guests may count on; zero if they should not. */
    long standingLeft();

    List<Integer> grantingView();

    String whyNot();

    long request(Attempt attempt, boolean hurried);

    void end(long claim);

    void survey(Query query, CompletableFuture<List<Sighting>> answer);
  }

  private final class Visit {
    final long id = environment.newId();
    final Link link = new Link(id, this::send);
    final Map<Long, GuestAttempt> attempts = new LinkedHashMap<>();
    final List<CompletableFuture<?>> surveys = new ArrayList<>(0);
    int peer;
    long expiresAt;

    void send(Message message) {
      environment.send(peer, message);
    }
  }

  private final Host host;
  private final Lease lease;
  private final Environment environment;
  private final Map<Long, Visit> visits = new LinkedHashMap<>();
  private boolean closing;

  Reception(Host host, Lease lease, Environment environment) {
    this.host = host;
    this.lease = lease;
    this.environment = environment;
  }

  boolean isEmpty() {
    return visits.isEmpty();
  }

  void receive(int peer, Message message) {
    if (message instanceof Ping ping) {
      onPing(peer, ping);
    } else if (message instanceof Farewell farewell && visits.containsKey(farewell.visit())) {
      end(visits.get(farewell.visit()));
    } else if (message instanceof Link.Frame frame) {
      Visit visit = visits.get(frame.channel());
      if (visit != null) {
        visit.peer = peer;
        onFrame(visit, frame);
      }
    }
  }

  void tick() {
    if (!visits.isEmpty()) {
      long now = environment.now();
      visits.values().stream()
          .filter(visit -> visit.expiresAt - now <= 0)
          .toList()
          .forEach(this::end);
    }
  }

  /** Sends every guest away. One that holds a lock may finish, until its validity ends. */
  void dismissAll() {
    closing = true;
    for (Visit visit : List.copyOf(visits.values())) {
      visit.send(new Dismiss(visit.id, SHUTTING_DOWN));
      endWaiters(visit);
      if (visit.attempts.isEmpty()) {
        end(visit);
      }
    }
  }

  /** Ends every visit at once. That is safe after a lapse, since no guest's validity is longer. */
  void endAll() {
    List.copyOf(visits.values()).forEach(this::end);
  }

  private void onPing(int peer, Ping ping) {
    long standingLeft = host.standingLeft();
    Visit visit = visits.get(ping.visit());
    if (ping.visit() == NO_VISIT && standingLeft > 0 && visits.size() < MOST_VISITS) {
      Visit fresh = new Visit();
      visits.put(fresh.id, fresh);
      extend(fresh, peer);
      fresh.send(new Welcome(new Pong(fresh.id, ping.sentAt(), standingLeft, host.grantingView())));
    } else if (ping.visit() == NO_VISIT) {
      String reason = standingLeft > 0 ? "it has " + MOST_VISITS + " guests" : host.whyNot();
      environment.send(peer, new Dismiss(NO_VISIT, reason));
    } else if (visit == null || closing) {
      String reason = closing ? SHUTTING_DOWN : "its member restarted, or gave it up";
      environment.send(peer, new Dismiss(ping.visit(), reason));
    } else {
      extend(visit, peer);
      visit.send(new Pong(visit.id, ping.sentAt(), standingLeft, host.grantingView()));
      visit.link.probe();
    }
  }

  private void extend(Visit visit, int peer) {
    visit.peer = peer;
    visit.expiresAt = environment.now() + lease.length();
  }

  private void onFrame(Visit visit, Link.Frame frame) {
    if (frame instanceof Link.Data && visit.link.backlog() > LONGEST_BACKLOG) {
      return;
    }
    Message message = visit.link.receive(frame);
    if (message instanceof Acquire acquire && !visit.attempts.containsKey(acquire.claim())) {
      GuestAttempt attempt = new GuestAttempt(acquire, visit.link);
      attempt.claim = host.request(attempt, acquire.hurried());
      if (attempt.claim != Claims.NONE) {
        visit.attempts.put(acquire.claim(), attempt);
      }
    } else if (message instanceof End end) {
      GuestAttempt attempt = visit.attempts.remove(end.claim());
      if (attempt != null) {
        host.end(attempt.claim);
      }
      visit.link.send(new News(end.claim(), Kind.ENDED, 0, ""));
    } else if (message instanceof Surveys.Ask ask) {
      CompletableFuture<List<Sighting>> answer = new CompletableFuture<>();
      visit.surveys.removeIf(CompletableFuture::isDone);
      visit.surveys.add(answer);
      if (visit.surveys.size() > MOST_SURVEYS_OF_A_VISIT) {
        visit.surveys.remove(0).cancel(false);
      }
      answer.thenAccept(found -> Surveys.answer(ask.survey(), found, visit.link::send));
      host.survey(ask.query(), answer);
    }
  }

  private void end(Visit visit) {
    visits.remove(visit.id);
    visit.surveys.forEach(survey -> survey.cancel(false));
    // Waiters go first, or the holds would be handed to them.
    endWaiters(visit);
    visit.attempts.values().forEach(hold -> host.end(hold.claim));
  }

  private void endWaiters(Visit visit) {
    for (Iterator<GuestAttempt> all = visit.attempts.values().iterator(); all.hasNext(); ) {
      GuestAttempt attempt = all.next();
      if (!attempt.wasGranted()) {
        all.remove();
        host.end(attempt.claim);
      }
    }
  }
}
