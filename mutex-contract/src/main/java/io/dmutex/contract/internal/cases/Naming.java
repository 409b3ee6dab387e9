package io.dmutex.contract.internal.cases;

import static io.dmutex.contract.Exemption.NO_STORAGE;
import static io.dmutex.contract.internal.run.Waiting.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.dmutex.Hold;
import io.dmutex.MutexInfo;
import io.dmutex.contract.internal.run.Case;
import io.dmutex.contract.internal.run.CaseContext;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Promise 10: any well-formed name of 1 to 512 UTF-8 bytes is a lock of its own. */
final class Naming {
  private Naming() {}

  /** Paths, hash tags, patterns, escapes, look-alikes and what servers forbid or reserve. */
  private static final List<String> AWKWARD =
      List.of(
          "a/0",
          "a/",
          "A",
          "/a",
          "/",
          "//",
          "a//0",
          ".",
          "..",
          "a/..",
          "{a}",
          "}a",
          "{}",
          "{}a",
          "a{b",
          "a}b",
          "{a}:queue",
          "a:queue",
          "a:",
          ":",
          "a ",
          " a",
          " ",
          "a\n",
          "a\r\nb",
          "\0",
          "a\0",
          "\u007f",
          "\u0085",
          "%",
          "%2F",
          "%61",
          "a%2F0",
          "*",
          "a*",
          "?",
          "[a]",
          "\\",
          "'",
          "\"",
          "$a",
          "+",
          "~",
          "#",
          "zookeeper",
          "lock-",
          "_c_",
          "0",
          "打印机",
          "\u00e9",
          "e\u0301",
          "\ud83d\udd12",
          "\ud83d\udd13",
          "\ue000",
          "\ufffd",
          "\uffff",
          "x".repeat(511),
          "x".repeat(512),
          "/".repeat(512),
          "\ud83d\udd12".repeat(128));

  @Case
  static void awkwardNamesAreAllDifferentLocks(CaseContext ctx) throws Exception {
    Hold plain = ctx.hold(ctx.a().mutex("a"));
    CompletableFuture<Hold> waiter = ctx.ask(ctx.c().mutex("a"));
    ctx.awaitWaiters("a", 1);
    List<Hold> holds = new ArrayList<>();
    for (String name : AWKWARD) {
      holds.add(
          ctx.a()
              .mutex(name)
              .tryAcquire()
              .orElseThrow(() -> new AssertionError(name + " is busy")));
    }
    for (int i = 0; i < holds.size(); i++) {
      String name = AWKWARD.get(i);
      ctx.assertBusy(name);
      MutexInfo info = ctx.b().admin().inspect(name).orElseThrow();
      assertThat(List.of(info.name(), info.holdId())).containsExactly(name, holds.get(i).id());
    }
    assertThat(ctx.b().admin().list("", 10_000)).extracting(MutexInfo::name).containsAll(AWKWARD);
    holds.forEach(Hold::close);
    plain.close();
    get(waiter).close();
  }

  @Case
  static void aNameIsFreeAfterOneBelowItWasUsed(CaseContext ctx) throws Exception {
    ctx.hold(ctx.a().mutex(ctx.name("/0"))).close();
    ctx.assertFree(ctx.name());
    ctx.assertFree(ctx.name("/"));
  }

  @Case(unless = NO_STORAGE)
  static void noNameCollidesWithWhatTheBackendStoresForAnother(CaseContext ctx) throws Exception {
    Hold holder = ctx.hold(ctx.a());
    CompletableFuture<Hold> waiter = ctx.queue(ctx.b(), 1);
    Set<String> lookAlikes = new HashSet<>();
    for (String item : ctx.stored()) {
      for (int start = item.indexOf(ctx.name()); start >= 0; start--) {
        lookAlikes.add(item.substring(start));
      }
    }
    lookAlikes.remove(ctx.name());
    for (String name : lookAlikes) {
      ctx.assertFree(name);
    }
    holder.close();
    get(waiter).close();
  }

  @Case
  static void otherNamesAreRefused(CaseContext ctx) {
    for (String name : List.of("", "x".repeat(513), "打".repeat(171), "\ud83d", "a\udd12")) {
      assertThatIllegalArgumentException().isThrownBy(() -> ctx.a().mutex(name));
      assertThatIllegalArgumentException().isThrownBy(() -> ctx.a().allOf(List.of("a", name)));
      assertThatIllegalArgumentException().isThrownBy(() -> ctx.a().admin().inspect(name));
    }
  }
}
