package io.dmutex.contract.internal.cases;

import static io.dmutex.contract.internal.run.Setup.OWN_CLIENT;
import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.contract.internal.run.Case;
import io.dmutex.contract.internal.run.CaseContext;

/** Promise 3: each grant's token is positive and larger than all earlier ones for its name. */
final class Fencing {
  private Fencing() {}

  @Case
  static void tokensArePositiveAndRiseAcrossClients(CaseContext ctx) throws Exception {
    long last = 0;
    for (int i = 0; i < 12; i++) {
      try (Hold hold = ctx.hold(ctx.client(i / 2))) {
        assertThat(hold.fencingToken()).isGreaterThan(last);
        last = hold.fencingToken();
      }
    }
  }

  @Case
  static void tokensRiseAfterANameLayUnused(CaseContext ctx) throws Exception {
    long before = nextToken(ctx, ctx.a());
    ctx.sleep(1.5);
    assertThat(nextToken(ctx, ctx.b())).isGreaterThan(before);
  }

  /** For members, this restarts the whole group. */
  @Case(OWN_CLIENT)
  static void tokensRiseAfterTheClientsAreReplaced(CaseContext ctx) throws Exception {
    nextToken(ctx, ctx.a());
    long before = nextToken(ctx, ctx.a());
    ctx.replaceClients();
    assertThat(nextToken(ctx, ctx.a())).isGreaterThan(before);
  }

  static long nextToken(CaseContext ctx, MutexClient client) throws InterruptedException {
    try (Hold hold = ctx.hold(client)) {
      return hold.fencingToken();
    }
  }
}
