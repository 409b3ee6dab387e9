package io.dmutex.peer.internal.wire;

import io.dmutex.internal.text.ThreadNames;
import io.dmutex.peer.internal.algorithm.Central;
import io.dmutex.peer.internal.algorithm.RicartAgrawala;
import io.dmutex.peer.internal.algorithm.RicartAgrawalaSharing;
import io.dmutex.peer.internal.algorithm.TokenRing;
import io.dmutex.peer.internal.algorithm.TokenRingSharing;
import io.dmutex.peer.internal.node.AdminQueries;
import io.dmutex.peer.internal.node.FlushBarrier;
import io.dmutex.peer.internal.node.Grant;
import io.dmutex.peer.internal.node.GuestMessages;
import io.dmutex.peer.internal.node.LockStatus;
import io.dmutex.peer.internal.node.MinimumTable;
import io.dmutex.peer.internal.node.Query;
import io.dmutex.peer.internal.view.Opening;
import io.dmutex.spi.Holder;
import io.dmutex.spi.LockRequest;

/** The layout of each message that travels on a link. */
final class Bodies {
  static final Catalog CATALOG = new Catalog();

  static {
    opening();
    central();
    ricartAgrawala();
    tokenRing();
    ricartAgrawalaSharing();
    tokenRingSharing();
    minimumHolds();
    admin();
    guests();
  }

  private Bodies() {}

  private static void opening() {
    CATALOG.add(
        1,
        Opening.Report.class,
        (out, m) -> out.fixed(m.tokenBound()),
        in -> new Opening.Report(in.fixed()));
    CATALOG.add(
        2,
        Opening.Vouch.class,
        (out, m) -> out.fixed(m.tokenBound()),
        in -> new Opening.Vouch(in.fixed()));
    CATALOG.add(
        3,
        Opening.Prepare.class,
        (out, m) -> out.fixed(m.tokenBound()),
        in -> new Opening.Prepare(in.fixed()));
    CATALOG.add(4, Opening.Confirm.class, (out, m) -> {}, in -> new Opening.Confirm());
    CATALOG.add(5, Opening.Open.class, (out, m) -> {}, in -> new Opening.Open());
    CATALOG.add(6, FlushBarrier.Flush.class, (out, m) -> {}, in -> new FlushBarrier.Flush());
    CATALOG.add(7, FlushBarrier.Flushed.class, (out, m) -> {}, in -> new FlushBarrier.Flushed());
  }

  private static void central() {
    CATALOG.add(
        10,
        Central.Request.class,
        (out, m) -> out.text(m.name()).count(m.claim()).flag(m.waits()).limit(m.limit()),
        in -> new Central.Request(in.name(), in.count(), in.flag(), in.limit()));
    CATALOG.add(
        11,
        Central.Grant.class,
        (out, m) -> out.count(m.claim()).fixed(m.token()),
        in -> new Central.Grant(in.count(), in.fixed()));
    CATALOG.add(
        12,
        Central.Release.class,
        (out, m) -> out.text(m.name()).count(m.claim()),
        in -> new Central.Release(in.name(), in.count()));
    CATALOG.add(
        13,
        Central.Busy.class,
        (out, m) -> out.count(m.claim()),
        in -> new Central.Busy(in.count()));
    CATALOG.add(
        14,
        Central.Keep.class,
        (out, m) -> out.text(m.name()).count(m.claim()).limit(m.limit()),
        in -> new Central.Keep(in.name(), in.count(), in.limit()));
  }

  private static void ricartAgrawala() {
    CATALOG.add(20, RicartAgrawala.Request.class, Bodies::write, Bodies::readStamped);
    CATALOG.add(
        21,
        RicartAgrawala.Reply.class,
        (out, m) -> out.count(m.claim()).fixed(m.highestToken()),
        in -> new RicartAgrawala.Reply(in.count(), in.fixed()));
    CATALOG.add(
        22,
        RicartAgrawala.Busy.class,
        (out, m) -> out.count(m.claim()),
        in -> new RicartAgrawala.Busy(in.count()));
    CATALOG.add(
        23,
        RicartAgrawala.Withdraw.class,
        (out, m) -> out.text(m.name()).count(m.time()),
        in -> new RicartAgrawala.Withdraw(in.name(), in.count()));
  }

  private static void tokenRing() {
    CATALOG.add(
        30,
        TokenRing.Token.class,
        (out, m) -> out.text(m.name()).flag(m.used()).fixed(m.highestToken()),
        in -> new TokenRing.Token(in.name(), in.flag(), in.fixed()));
    CATALOG.add(
        31,
        TokenRing.Fetch.class,
        (out, m) -> out.text(m.name()),
        in -> new TokenRing.Fetch(in.name()));
    CATALOG.add(
        32,
        TokenRing.TryFetch.class,
        (out, m) -> out.text(m.name()).count(m.origin()).count(m.claim()),
        in -> new TokenRing.TryFetch(in.name(), in.slot(), in.count()));
    CATALOG.add(
        33,
        TokenRing.Keep.class,
        (out, m) -> out.text(m.name()),
        in -> new TokenRing.Keep(in.name()));
  }

  private static void ricartAgrawalaSharing() {
    CATALOG.add(
        24,
        RicartAgrawalaSharing.Share.class,
        (out, m) -> write(out, m.request()).limit(m.limit()),
        in -> new RicartAgrawalaSharing.Share(readStamped(in), in.limit()));
    CATALOG.add(
        25,
        RicartAgrawalaSharing.Entered.class,
        (out, m) -> out.text(m.name()).count(m.claim()).fixed(m.token()),
        in -> new RicartAgrawalaSharing.Entered(in.name(), in.count(), in.fixed()));
    CATALOG.add(
        26,
        RicartAgrawalaSharing.Left.class,
        (out, m) -> out.text(m.name()).count(m.claim()).count(m.time()).fixed(m.highestToken()),
        in -> new RicartAgrawalaSharing.Left(in.name(), in.count(), in.count(), in.fixed()));
    CATALOG.add(
        27,
        RicartAgrawalaSharing.Keep.class,
        (out, m) -> out.text(m.name()).count(m.claim()).limit(m.limit()),
        in -> new RicartAgrawalaSharing.Keep(in.name(), in.count(), in.limit()));
  }

  private static void tokenRingSharing() {
    CATALOG.add(
        34,
        TokenRingSharing.Entered.class,
        (out, m) -> out.text(m.name()).limit(m.limit()).count(m.origin()),
        in -> new TokenRingSharing.Entered(in.name(), in.limit(), in.slot()));
    CATALOG.add(
        35,
        TokenRingSharing.Left.class,
        (out, m) -> out.text(m.name()).limit(m.limit()),
        in -> new TokenRingSharing.Left(in.name(), in.limit()));
    CATALOG.add(
        36,
        TokenRingSharing.Keep.class,
        (out, m) -> out.text(m.name()).limit(m.limit()),
        in -> new TokenRingSharing.Keep(in.name(), in.limit()));
    CATALOG.add(
        37,
        TokenRingSharing.Lap.class,
        (out, m) -> out.count(m.origin()),
        in -> new TokenRingSharing.Lap(in.slot()));
  }

  private static void minimumHolds() {
    CATALOG.add(
        60,
        MinimumTable.Add.class,
        (out, m) -> write(out, m.grant()).fixed(m.nanosLeft()),
        in -> new MinimumTable.Add(readGrant(in), in.fixed()));
    CATALOG.add(
        61,
        MinimumTable.Copy.class,
        (out, m) -> write(out.fixed(m.version()), m.grant()).fixed(m.nanosLeft()),
        in -> new MinimumTable.Copy(in.fixed(), readGrant(in), in.fixed()));
    CATALOG.add(
        62,
        MinimumTable.Copied.class,
        (out, m) -> out.fixed(m.version()),
        in -> new MinimumTable.Copied(in.fixed()));
    CATALOG.add(
        63,
        MinimumTable.Kept.class,
        (out, m) -> out.text(m.key().name()).text(m.key().holdId()),
        in -> new MinimumTable.Kept(new MinimumTable.HoldKey(in.name(), readHoldId(in))));
  }

  private static void admin() {
    CATALOG.add(
        40,
        AdminQueries.Ask.class,
        (out, m) -> write(out.count(m.queryId()), m.query()),
        in -> new AdminQueries.Ask(in.count(), readQuery(in)));
    CATALOG.add(
        41,
        AdminQueries.Result.class,
        (out, m) -> write(out.count(m.queryId()), m.status()),
        in -> new AdminQueries.Result(in.count(), readStatus(in)));
    CATALOG.add(
        42,
        AdminQueries.Answered.class,
        (out, m) -> out.count(m.queryId()),
        in -> new AdminQueries.Answered(in.count()));
  }

  private static void guests() {
    CATALOG.add(
        50,
        GuestMessages.Acquire.class,
        (out, m) -> write(out.count(m.claim()), m.request()).flag(m.hurried()),
        in -> new GuestMessages.Acquire(in.count(), readRequest(in), in.flag()));
    CATALOG.add(
        51,
        GuestMessages.End.class,
        (out, m) -> out.count(m.claim()).flag(m.keepsMinHold()),
        in -> new GuestMessages.End(in.count(), in.flag()));
    CATALOG.add(
        52,
        GuestMessages.Update.class,
        (out, m) -> out.count(m.claim()).choice(m.kind()).count(m.token()).prose(m.reason()),
        in ->
            new GuestMessages.Update(
                in.count(), in.choice(GuestMessages.Kind.values()), in.count(), in.prose()));
    CATALOG.add(
        53,
        GuestMessages.Accept.class,
        (out, m) -> out.count(m.claim()),
        in -> new GuestMessages.Accept(in.count()));
  }

  private static FieldWriter write(FieldWriter out, RicartAgrawala.Request request) {
    return out.text(request.name())
        .count(request.claim())
        .count(request.time())
        .flag(request.waits());
  }

  private static RicartAgrawala.Request readStamped(FieldReader in) {
    return new RicartAgrawala.Request(in.name(), in.count(), in.count(), in.flag());
  }

  private static FieldWriter write(FieldWriter out, LockRequest request) {
    return write(out.text(request.name()).text(request.id()), request.holder())
        .flag(request.waits())
        .limit(request.limit())
        .count(request.minHoldMillis());
  }

  /** The maximum wait is not sent: the guest's own engine ends the wait. */
  private static LockRequest readRequest(FieldReader in) {
    return new LockRequest(
        in.name(),
        readHoldId(in),
        readHolder(in),
        in.flag(),
        Long.MAX_VALUE,
        in.limit(),
        in.count());
  }

  private static void write(FieldWriter out, Query query) {
    out.choice(query.kind()).text(query.name()).count(query.limit()).text(query.holdId());
  }

  private static Query readQuery(FieldReader in) {
    return new Query(
        in.choice(Query.Kind.values()), in.name(), in.atMost(Integer.MAX_VALUE), readHoldId(in));
  }

  /** The name is sent once, so that a window of the longest statuses fits a connection's buffer. */
  private static void write(FieldWriter out, LockStatus seen) {
    Grant grant = seen.grant();
    out.count(seen.waiters()).count(seen.holders()).flag(grant != null);
    if (grant == null) {
      out.text(seen.name());
    } else {
      write(out, grant);
    }
  }

  private static LockStatus readStatus(FieldReader in) {
    int waiters = in.atMost(Integer.MAX_VALUE);
    int holders = in.atMost(Integer.MAX_VALUE);
    Grant grant = in.flag() ? readGrant(in) : null;
    return new LockStatus(
        grant == null ? in.name() : grant.request().name(), waiters, holders, grant);
  }

  private static FieldWriter write(FieldWriter out, Grant grant) {
    return write(out, grant.request()).fixed(grant.token()).fixed(grant.sinceMicros());
  }

  private static Grant readGrant(FieldReader in) {
    return new Grant(readRequest(in), in.fixed(), in.fixed());
  }

  private static FieldWriter write(FieldWriter out, Holder holder) {
    return out.text(holder.host()).count(holder.pid()).text(holder.label()).text(holder.thread());
  }

  private static Holder readHolder(FieldReader in) {
    return new Holder(in.name(), in.count(), in.name(), in.text(ThreadNames.MAX_BYTES));
  }

  private static String readHoldId(FieldReader in) {
    return in.text(Wire.MAX_HOLD_ID);
  }
}
