package io.dmutex.postgres.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.MutexInfo;
import io.dmutex.MutexWaiter;
import io.dmutex.internal.concurrent.Scheduler;
import io.dmutex.internal.lease.AdminCall;
import io.dmutex.internal.lease.Intervals;
import io.dmutex.internal.lease.Operation;
import io.dmutex.internal.lease.Reply;
import io.dmutex.internal.lease.Status;
import io.dmutex.internal.lease.StoreRequest;
import io.dmutex.internal.text.Durations;
import io.dmutex.internal.text.Names;
import io.dmutex.spi.BackendAdmin;
import io.dmutex.spi.Finding;
import io.dmutex.spi.Holder;
import io.dmutex.spi.LockRequest;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** The admin calls and {@code check}. */
final class Admin implements BackendAdmin {
  private static final Operation BREAK = new Operation("break", false);

  /** A long listing goes by pages, so that renewals can pass between them. */
  private static final int PAGE = 500;

  private static final String DESCRIBE =
      "select (attempt).*, holders, waiters from dmutex.describe(?, ?, ?, ?)";

  private static final String WAITERS = "select * from dmutex.first_waiters(?, ?)";

  private static final String FACTS =
      """
      select current_setting('server_version'), current_setting('autovacuum')::boolean,
        pg_size_pretty(pg_total_relation_size('dmutex.attempts')),
        pg_total_relation_size('dmutex.attempts') > 256 * 1024 * 1024""";

  private final PostgresStore store;
  private final PostgresSettings settings;
  private final Scheduler scheduler;

  Admin(PostgresStore store, PostgresSettings settings, Scheduler scheduler) {
    this.store = store;
    this.settings = settings;
    this.scheduler = scheduler;
  }

  <T> CompletableFuture<T> ask(Worker.Query<T> query) {
    return run(call -> call.ask(callback -> store.ask(query, callback)));
  }

  @Override
  public CompletableFuture<Optional<MutexInfo>> inspect(String name) {
    Worker.Query<List<MutexInfo>> oldest =
        describe(name.getBytes(UTF_8), followedBy(name, 0), 1, 1);
    return ask(session -> oldest.run(session).stream().findFirst());
  }

  @Override
  public CompletableFuture<List<MutexInfo>> holders(String name) {
    return ask(describe(name.getBytes(UTF_8), followedBy(name, 0), 1, Integer.MAX_VALUE));
  }

  @Override
  public CompletableFuture<List<MutexWaiter>> waiters(String name, int limit) {
    return ask(
        session ->
            session.rows(settings.sql(WAITERS), Admin::readWaiter, name.getBytes(UTF_8), limit));
  }

  @Override
  public CompletableFuture<List<MutexInfo>> list(String prefix, int limit, Runnable onProgress) {
    return run(
        call -> list(call, prefix.getBytes(UTF_8), prefix, limit, new ArrayList<>(), onProgress));
  }

  @Override
  public CompletableFuture<Boolean> breakHold(String name, String holdId) {
    if (!holdId.matches(Protocol.ID_PATTERN)) {
      return CompletableFuture.completedFuture(false);
    }
    LockRequest lock = new LockRequest(name, holdId, new Holder("", 0, ""), false, 0);
    StoreRequest request = new StoreRequest(BREAK, lock, 0, StoreRequest.Priority.URGENT);
    return run(
        call ->
            call.<Reply>ask(callback -> store.send(request, callback))
                .thenApply(reply -> reply.status() == Status.DONE));
  }

  @Override
  public CompletableFuture<List<Finding>> check() {
    return ask(session -> session.row(settings.sql(FACTS), row -> findings(session, row)));
  }

  private List<Finding> findings(Session session, ResultSet facts) throws SQLException {
    String size = settings.schema() + ".attempts takes " + facts.getString(3);
    return List.of(
        Finding.ok("version", "PostgreSQL " + facts.getString(1)),
        Finding.ok("schema", settings.schema() + ", version " + Schema.VERSION),
        session.pooled
            ? Finding.warning(
                "notifications", "a pooler stands between, so waiters must poll, which is slower")
            : Finding.ok("notifications", "the connection is direct"),
        !facts.getBoolean(2)
            ? Finding.warning("vacuum", "autovacuum is off, so dead rows may pile up; " + size)
            : facts.getBoolean(4)
                ? Finding.warning("vacuum", size + "; look for a long-running transaction")
                : Finding.ok("vacuum", size),
        Finding.ok("lease", Durations.format(settings.client().timing().lease())));
  }

  private CompletableFuture<List<MutexInfo>> list(
      AdminCall call,
      byte[] from,
      String prefix,
      int limit,
      List<MutexInfo> found,
      Runnable onProgress) {
    // No name has the byte 255, since UTF-8 does not.
    Worker.Query<List<MutexInfo>> query =
        describe(from, followedBy(prefix, 255), Math.min(PAGE, limit - found.size()), 1);
    return call.<List<MutexInfo>>ask(callback -> store.ask(query, callback))
        .thenCompose(
            page -> {
              found.addAll(page);
              onProgress.run();
              if (page.size() < PAGE || found.size() == limit) {
                return CompletableFuture.completedFuture(found);
              }
              String last = page.stream().map(MutexInfo::name).max(Names.UTF8_ORDER).orElseThrow();
              return list(call, followedBy(last, 0), prefix, limit, found, onProgress);
            });
  }

  private Worker.Query<List<MutexInfo>> describe(byte[] from, byte[] before, int names, int each) {
    return session -> session.rows(settings.sql(DESCRIBE), Admin::read, from, before, names, each);
  }

  private <T> CompletableFuture<T> run(Function<AdminCall, CompletableFuture<T>> work) {
    return AdminCall.run(scheduler, new Intervals(settings.client().timing()), work);
  }

  private static MutexInfo read(ResultSet row) throws SQLException {
    MutexInfo info =
        Protocol.decode(row.getBytes("holder"))
            .describe(
                new String(row.getBytes("name"), UTF_8),
                row.getString("id"),
                row.getObject("since", OffsetDateTime.class).toInstant(),
                row.getLong("token"),
                row.getInt("waiters"))
            .withLimit(row.getInt("max_holders"))
            .withHolders(row.getInt("holders"));
    OffsetDateTime minimum = row.getObject("min_hold_until", OffsetDateTime.class);
    return minimum == null ? info : info.withMinHoldUntil(minimum.toInstant());
  }

  private static MutexWaiter readWaiter(ResultSet row) throws SQLException {
    return Protocol.decode(row.getBytes("holder"))
        .describeWaiter(
            row.getString("id"),
            row.getObject("since", OffsetDateTime.class).toInstant(),
            row.getInt("max_holders"));
  }

  private static byte[] followedBy(String text, int last) {
    byte[] bytes = text.getBytes(UTF_8);
    byte[] longer = Arrays.copyOf(bytes, bytes.length + 1);
    longer[bytes.length] = (byte) last;
    return longer;
  }
}
