package io.dmutex.redis.internal.admin;

import io.dmutex.internal.text.Durations;
import io.dmutex.redis.internal.driver.RedisFailure;
import io.dmutex.redis.internal.script.Op;
import io.dmutex.redis.internal.transport.Answer;
import io.dmutex.redis.internal.transport.ClientContext;
import io.dmutex.redis.internal.transport.Router;
import io.dmutex.redis.internal.transport.ServerInfo;
import io.dmutex.spi.Finding;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;

/** Finds out whether the servers are fit for locks, by reading their settings. */
final class ServerCheck {
  private static final String OLD_VERSIONS = "([0-5]\\.|6\\.[01]\\.).*";

  private final Requests requests;
  private final ClientContext context;
  private final Quorum quorum;
  private final List<Finding> findings = new ArrayList<>();
  private final List<ServerInfo> servers = new ArrayList<>();

  ServerCheck(Requests requests, Quorum quorum) {
    this.requests = requests;
    this.context = requests.context();
    this.quorum = quorum;
  }

  CompletableFuture<List<Finding>> run() {
    CompletableFuture<List<Router>> gathered = new CompletableFuture<>();
    quorum
        .gather(
            this::examine,
            answered -> {
              // Redlock's other servers get half of the time that the caller has.
              long grace = context.settings().client().timing().timeout().toNanos() / 2;
              context.scheduler().after(grace, () -> gathered.complete(answered));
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
    return requests
        .ask(router, Op.ping(0))
        .thenCompose(reached -> requests.shardsOf(router))
        .thenCompose(
            slots ->
                CompletableFuture.allOf(
                    slots.stream()
                        .map(slot -> examineShard(router, slot))
                        .toArray(CompletableFuture<?>[]::new)))
        .thenApply(done -> router);
  }

  private CompletableFuture<Void> examineShard(Router router, int slot) {
    CompletableFuture<Answer> greeting = requests.ask(router, Op.ping(slot));
    return CompletableFuture.allOf(
        note(
            "servers",
            greeting.thenApply(answer -> servers.add(answer.server())),
            why -> Finding.failure("servers", why)),
        note(
            "channels",
            requests.ask(router, Op.echo(slot, context.client())),
            why -> Finding.warning("channels", "waiters must poll, which is slower: " + why)),
        note(
            "listing",
            requests.ask(router, Op.scan(context.layout(), slot, "0", context.client())),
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
    String lease = Durations.format(context.settings().client().timing().lease());
    report.add(Finding.ok("lease", lease));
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
              "version", at + "INFO is denied, so version and eviction policy are unknown"),
          Finding.warning(
              "failover",
              at
                  + "without INFO, a primary that became a replica and was promoted again is not noticed"));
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
    return found;
  }
}
