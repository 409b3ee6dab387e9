package io.dmutex.testkit.contract.internal.cases;

import static io.dmutex.testkit.contract.internal.run.Stage.OWN_CLIENT;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.testkit.contract.internal.run.Case;
import io.dmutex.testkit.contract.internal.run.Scene;

/** Promise 3: each grant's token is positive and larger than all earlier ones for its name. */
final class Fencing {
  private Fencing() {}

  @Case
  static void tokensArePositiveAndRiseAcrossClients(Scene s) throws Exception {
    long last = 0;
    for (int i = 0; i < 12; i++) {
      try (Hold hold = s.hold(s.client(i / 2))) {
        assertThat(hold.fencingToken()).isGreaterThan(last);
        last = hold.fencingToken();
      }
    }
  }

  @Case
  static void tokensRiseAfterANameLayUnused(Scene s) throws Exception {
    long before = nextToken(s, s.a());
    s.sleep(1.5);
    assertThat(nextToken(s, s.b())).isGreaterThan(before);
  }

  /** For members, this restarts the whole group. */
  @Case(OWN_CLIENT)
  static void tokensRiseAfterTheClientsAreReplaced(Scene s) throws Exception {
    nextToken(s, s.a());
    long before = nextToken(s, s.a());
    s.replaceClients();
    assertThat(nextToken(s, s.a())).isGreaterThan(before);
  }

  static long nextToken(Scene s, MutexClient client) throws InterruptedException {
    try (Hold hold = s.hold(client)) {
      return hold.fencingToken();
    }
  }
}
