package io.dmutex.redis.internal.admin;

import io.dmutex.redis.internal.driver.RedisFailure;
import io.dmutex.redis.internal.script.Keys;
import io.dmutex.redis.internal.script.Op;
import io.dmutex.redis.internal.script.Values;
import io.dmutex.redis.internal.transport.Call;
import io.dmutex.redis.internal.transport.Reply;
import io.dmutex.redis.internal.transport.Router;
import io.dmutex.redis.internal.transport.ServerInfo;
import io.dmutex.redis.internal.transport.Wiring;
import io.dmutex.spi.Durations;
import io.dmutex.spi.Finding;
import io.dmutex.spi.Holder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;

/** Finds out whether the servers are fit for locks, by taking one and by reading their settings. */
final class Checkup {
  private static final String OLD_VERSIONS = "([0-5]\\.|6\\.[01]\\.).*";

  private final Inquiry inquiry;
  private final Wiring wiring;
  private final Quorum quorum;
  private final List<Finding> findings = new ArrayList<>();
  private final List<ServerInfo> servers = new ArrayList<>();

  Checkup(Inquiry inquiry, Quorum quorum) {
    this.inquiry = inquiry;
    this.wiring = inquiry.wiring;
    this.quorum = quorum;
  }

  CompletableFuture<List<Finding>> run() {
    CompletableFuture<List<Router>> gathered = new CompletableFuture<>();
    quorum
        .gather(
            this::examine,
            answered -> {
              // Redlock's other servers get half of the time that the caller has.
              long grace = wiring.settings().timing().timeout().toNanos() / 2;
              wiring.loop().after(grace, () -> gathered.complete(answered));
              return false;
            })
        .whenComplete(
            (answered, failure) -> {
              if (failure == null) {
                gathered.complete(answered);
              } else {
                gathered.completeExceptionally(failure);
              }
            });
    return gathered.thenApply(answered -> report(answered.size()));
  }

  private CompletableFuture<Router> examine(Router router) {
    Keys keys = wiring.layout().keysOf("dmutex-check-" + UUID.randomUUID());
    return inquiry
        .ask(router, Op.ping(wiring.layout(), keys.slot()))
        .thenCompose(reached -> note("permissions", rehearse(router, keys), Checkup::lockProblem))
        .thenCompose(done -> inquiry.shardsOf(router))
        .thenCompose(
            slots ->
                CompletableFuture.allOf(
                    slots.stream()
                        .map(slot -> examineShard(router, slot))
                        .toArray(CompletableFuture<?>[]::new)))
        .thenApply(done -> router);
  }

  /** Runs every command that a lock needs: a grant, a waiter, a hand-over and a release. */
  private CompletableFuture<Reply> rehearse(Router router, Keys keys) {
    Holder holder = Holder.thisProcess("check");
    String id = UUID.randomUUID().toString();
    String first = Values.claim(id, wiring.client(), holder);
    String second = Values.claim(UUID.randomUUID().toString(), wiring.client(), holder);
    Call.Priority renewal =
        wiring.settings().replicas() > 0 ? Call.Priority.REPLICATED : Call.Priority.URGENT;
    Function<Op, CompletableFuture<Reply>> ask = op -> inquiry.ask(router, op);
    return ask.apply(Op.on(keys, Op.Type.TRY, first, ""))
        .thenCompose(grant -> inquiry.ask(router, Op.renew(keys, id, grant.firstNumber()), renewal))
        .thenCompose(done -> ask.apply(Op.on(keys, Op.Type.WAIT, second, "")))
        .thenCompose(done -> ask.apply(Op.on(keys, Op.Type.INSPECT, "", "")))
        .thenCompose(done -> ask.apply(Op.on(keys, Op.Type.LEAVE, first, "")))
        .thenCompose(done -> ask.apply(Op.on(keys, Op.Type.LEAVE, second, "")));
  }

  private CompletableFuture<Void> examineShard(Router router, int slot) {
    CompletableFuture<Reply> greeting = inquiry.ask(router, Op.ping(wiring.layout(), slot));
    return CompletableFuture.allOf(
        note(
            "servers",
            greeting.thenApply(reply -> servers.add(reply.server())),
            why -> Finding.failure("servers", why)),
        note(
            "channels",
            inquiry.ask(router, Op.echo(wiring.layout(), slot, wiring.client())),
            why -> Finding.warning("channels", "waiters must poll, which is slower: " + why)),
        note(
            "listing",
            inquiry.ask(router, Op.scan(wiring.layout(), slot, "0", wiring.client())),
            why -> Finding.warning("listing", "locks cannot be listed: " + why)));
  }

  private CompletableFuture<Boolean> note(
      String topic, CompletableFuture<?> trial, Function<String, Finding> onFailure) {
    return trial.handle(
        (value, thrown) -> {
          Throwable cause = thrown instanceof CompletionException ? thrown.getCause() : thrown;
          if (cause instanceof RedisFailure failure) {
            findings.add(onFailure.apply(failure.getMessage()));
          } else if (cause != null) {
            throw new CompletionException(cause);
          } else if (!topic.equals("servers")) {
            findings.add(Finding.ok(topic, "allowed"));
          }
          return true;
        });
  }

  private static Finding lockProblem(String why) {
    return Finding.failure("permissions", "a trial lock failed: " + why);
  }

  private List<Finding> report(int answered) {
    List<Finding> report = new ArrayList<>();
    int listed = quorum.routers().size();
    if (listed > 1) {
      String detail = answered + " of " + listed + " answered";
      report.add(
          answered == listed ? Finding.ok("servers", detail) : Finding.warning("servers", detail));
    }
    servers.sort(Comparator.comparing(ServerInfo::heading));
    servers.forEach(server -> report.addAll(settingsOf(server)));
    findings.stream().distinct().sorted(Comparator.comparing(Finding::topic)).forEach(report::add);
    String lease = Durations.format(wiring.settings().timing().lease());
    report.add(
        Finding.ok("lease", listed > 1 ? lease + "; every client must use the same" : lease));
    return report;
  }

  private List<Finding> settingsOf(ServerInfo server) {
    String at = server.heading();
    String version = server.field("redis_version").orElse("");
    if (version.isEmpty() && quorum.routers().size() > 1) {
      return List.of(Finding.failure("uptime", at + "INFO is denied, so it cannot vote"));
    }
    if (version.isEmpty()) {
      return List.of(
          Finding.warning(
              "version", at + "INFO is denied, so version and eviction policy are unknown"));
    }
    String product =
        server.field("valkey_version").map(v -> "Valkey " + v).orElse("Redis " + version);
    List<Finding> found = new ArrayList<>();
    found.add(
        version.matches(OLD_VERSIONS)
            ? Finding.warning("version", at + product + " is older than 6.2, and untested")
            : Finding.ok("version", at + product));
    found.add(
        server
            .evictionWarning()
            .map(warning -> Finding.warning("eviction policy", warning))
            .orElse(
                Finding.ok(
                    "eviction policy", at + server.field("maxmemory_policy").orElse("unknown"))));
    if (quorum.routers().size() > 1
        && System.nanoTime() - server.upSince() < wiring.pace().lease()) {
      found.add(Finding.warning("uptime", at + "it votes only once it has been up for a lease"));
    }
    return found;
  }
}
