package io.dmutex.comparison.failures;

import io.dmutex.comparison.plan.Crowd;
import io.dmutex.comparison.plan.Network;
import io.dmutex.comparison.plan.Plan;
import io.dmutex.comparison.plan.Progress;
import io.dmutex.comparison.results.Failure;
import io.dmutex.comparison.results.Interrupts;
import io.dmutex.comparison.results.Results;
import io.dmutex.comparison.site.Servers;
import io.dmutex.comparison.site.Site;
import io.dmutex.comparison.subject.Clients;
import io.dmutex.comparison.subject.Subject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;

/** Kills holders and servers, cuts holders off, and interrupts callers. */
public final class FailuresMeasure {
  private static final int CLIENTS = 3;

  private final Plan plan;
  private final Duration lease;
  private final Servers servers;
  private final Progress progress;

  /** More at once would blur the moments at which the interrupts fall. */
  private final Semaphore interrupting = new Semaphore(2);

  private FailuresMeasure(Plan plan, Servers servers, Progress progress) {
    this.plan = plan;
    this.lease = plan.effort().lease();
    this.servers = servers;
    this.progress = progress;
  }

  /** Adds each subject's recoveries and interrupts to the results. It starts its own servers. */
  public static void run(Plan plan, Progress progress, Results results)
      throws InterruptedException {
    try (Servers servers = new Servers(Map.of())) {
      FailuresMeasure measure = new FailuresMeasure(plan, servers, progress);
      results.failures().addAll(measure.strike());
      progress.say("Interrupting callers");
      results
          .interrupts()
          .addAll(Crowd.each(plan.subjects(), "interrupts", progress, measure::interrupt));
    }
  }

  /** Trials mostly wait, so they run together. None strikes while others are still starting. */
  private List<Failure> strike() throws InterruptedException {
    List<Trial> trials = new ArrayList<>();
    for (Subject subject : plan.subjects()) {
      trials.add(new DeadHolder(subject, lease, servers));
      trials.add(new DeadServer(subject, lease, new Servers(Map.of())));
      trials.add(new CutOffHolder(subject, lease, servers));
    }
    try {
      progress.say("Starting the clients and servers that are to fail");
      List<Trial> ready = Crowd.each(trials, "starting", progress, Trial::prepared);
      progress.say("Killing holders and servers, and cutting holders off");
      return Crowd.each(ready, "failing", progress, Trial::strike);
    } finally {
      Crowd.each(trials, "ending", progress, Trial::ended);
    }
  }

  private Interrupts interrupt(Subject subject) throws InterruptedException {
    try (Site site = Site.proxied(subject, servers, CLIENTS, lease);
        Clients clients = Clients.connect(subject, site.uris())) {
      clients.awaitReady();
      site.delay(Network.LAN.addedRoundTrip().dividedBy(2));
      interrupting.acquire();
      try {
        return new Interruptions(clients.get(0), clients.get(1), lease).measure(subject);
      } finally {
        interrupting.release();
      }
    }
  }
}
