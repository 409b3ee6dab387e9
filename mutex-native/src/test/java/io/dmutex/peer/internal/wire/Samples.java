package io.dmutex.peer.internal.wire;

import io.dmutex.internal.config.Address;
import io.dmutex.peer.internal.algorithm.Central;
import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.peer.internal.algorithm.RicartAgrawala;
import io.dmutex.peer.internal.algorithm.RicartAgrawalaSharing;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.peer.internal.algorithm.TokenRing;
import io.dmutex.peer.internal.algorithm.TokenRingSharing;
import io.dmutex.peer.internal.node.AdminQueries;
import io.dmutex.peer.internal.node.FlushBarrier;
import io.dmutex.peer.internal.node.Grant;
import io.dmutex.peer.internal.node.GuestMessages;
import io.dmutex.peer.internal.node.LockStatus;
import io.dmutex.peer.internal.node.MinimumTable;
import io.dmutex.peer.internal.node.Query;
import io.dmutex.peer.internal.view.GroupConfig;
import io.dmutex.peer.internal.view.MemberMessages;
import io.dmutex.peer.internal.view.Opening;
import io.dmutex.peer.internal.view.Presence;
import io.dmutex.peer.internal.view.ReliableLink;
import io.dmutex.peer.internal.view.View;
import io.dmutex.spi.Holder;
import io.dmutex.spi.Limits;
import io.dmutex.spi.LockRequest;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;

/** One frame of every kind. */
final class Samples {
  static final int MEMBERS = 3;

  private static final Holder HOLDER = new Holder("host", 300, "label", "main");
  private static final LockRequest REQUEST =
      new LockRequest("a", "id", HOLDER, true, Long.MAX_VALUE, 5, 6);
  private static final Grant GRANT = new Grant(REQUEST, 3, 4);
  private static final GuestMessages.Pong PONG = new GuestMessages.Pong(1, -2, 3, List.of(2, 0));
  private static final GroupConfig CONFIG =
      new GroupConfig(
          Scheme.TOKEN_RING,
          Duration.ofSeconds(10),
          300,
          List.of(new Address("::1", 1), new Address("b", 2)),
          1);

  private static final List<Message> FRAMES =
      List.of(
          new Handshakes.Greeting(Wire.VERSION, "c0ffee"),
          new Handshakes.Hello(CONFIG, new Presence(1, 2, Presence.Phase.RUNNING, true, 3)),
          new Handshakes.Refusal(Handshakes.Reason.TOO_MANY_GUESTS),
          new Handshakes.Proof(List.of("f00d")),
          new MemberMessages.Heartbeat(
              1, -2, new MemberMessages.Status(3, 4, 2, BitSet.valueOf(new byte[] {5}))),
          new MemberMessages.Ack(-1, 2),
          new MemberMessages.Propose(
              new View(1, 2, List.of(new View.MemberId(2, 3), new View.MemberId(0, 4)))),
          new MemberMessages.Goodbye(1, 2),
          new MemberMessages.Referral(CONFIG.members()),
          new ReliableLink.Probe(1, 2),
          new ReliableLink.Receipt(1, 2, true),
          new GuestMessages.Ping(1, -2),
          new GuestMessages.Welcome(PONG),
          PONG,
          new GuestMessages.Dismiss(1, "why"),
          new GuestMessages.EndSession(1));

  private static final List<Message> BODIES =
      List.of(
          new Opening.Report(1),
          new Opening.Vouch(1),
          new Opening.Prepare(1),
          new Opening.Confirm(),
          new Opening.Open(),
          new FlushBarrier.Flush(),
          new FlushBarrier.Flushed(),
          new Central.Request("打印机", Long.MAX_VALUE, true, 1),
          new Central.Grant(1, 2),
          new Central.Release("a", 1),
          new Central.Busy(1),
          new Central.Keep("a", 1, Limits.SHARED),
          new RicartAgrawala.Request("a", 1, 2, false),
          new RicartAgrawala.Reply(1, 2),
          new RicartAgrawala.Busy(1),
          new RicartAgrawala.Withdraw("a", 1),
          new RicartAgrawalaSharing.Share(
              new RicartAgrawala.Request("a", 1, 2, true), Limits.MAX_PERMITS),
          new RicartAgrawalaSharing.Entered("a", 1, 2),
          new RicartAgrawalaSharing.Left("a", 1, 2, 3),
          new RicartAgrawalaSharing.Keep("a", 1, 2),
          new TokenRing.Token("a", true, 2),
          new TokenRing.Fetch("a"),
          new TokenRing.TryFetch("a", 1, 2),
          new TokenRing.Keep("a"),
          new TokenRingSharing.Entered("a", 1, 2),
          new TokenRingSharing.Left("a", 2),
          new TokenRingSharing.Keep("a", 2),
          new TokenRingSharing.Lap(2),
          new AdminQueries.Ask(2, Query.breakHold("a", "id")),
          new AdminQueries.Result(1, new LockStatus("a", 2, 3, GRANT)),
          new AdminQueries.Result(1, new LockStatus("a", 2, 0, null)),
          new AdminQueries.Answered(1),
          new GuestMessages.Acquire(1, REQUEST, false),
          new GuestMessages.End(1, true),
          new GuestMessages.Update(3, GuestMessages.Kind.GRANTED, 2, "why"),
          new GuestMessages.Accept(1),
          new MinimumTable.Add(GRANT, 1),
          new MinimumTable.Copy(1, GRANT, 2),
          new MinimumTable.Copied(1),
          new MinimumTable.Kept(new MinimumTable.HoldKey("a", "id")));

  static final List<Message> ALL =
      Stream.concat(
              FRAMES.stream(), BODIES.stream().map(body -> new ReliableLink.Data(7, 8, 9, body)))
          .toList();

  private Samples() {}
}
