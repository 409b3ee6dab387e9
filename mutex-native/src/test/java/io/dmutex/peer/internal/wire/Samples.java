package io.dmutex.peer.internal.wire;

import io.dmutex.peer.internal.algorithm.Central;
import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.peer.internal.algorithm.RicartAgrawala;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.peer.internal.algorithm.TokenRing;
import io.dmutex.peer.internal.node.Query;
import io.dmutex.peer.internal.node.RollCalls;
import io.dmutex.peer.internal.node.Sighting;
import io.dmutex.peer.internal.node.Surveys;
import io.dmutex.peer.internal.node.Visits;
import io.dmutex.peer.internal.view.Link;
import io.dmutex.peer.internal.view.Opening;
import io.dmutex.peer.internal.view.Signals;
import io.dmutex.peer.internal.view.View;
import io.dmutex.spi.Address;
import io.dmutex.spi.Holder;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;

/** One frame of every kind. */
final class Samples {
  static final int MEMBERS = 3;

  private static final Holder HOLDER = new Holder("host", 300, "label");
  private static final Visits.Pong PONG = new Visits.Pong(1, -2, 3, List.of(2, 0));
  private static final Handshakes.Terms TERMS =
      new Handshakes.Terms(
          Scheme.TOKEN_RING,
          Duration.ofSeconds(10),
          List.of(new Address("::1", 1), new Address("b", 2)),
          1);

  private static final List<Message> FRAMES =
      List.of(
          new Handshakes.Greeting(Wire.VERSION, "c0ffee"),
          new Handshakes.Hello(TERMS, "f00d"),
          new Handshakes.Refusal(Handshakes.Reason.TOO_MANY_GUESTS),
          new Signals.Heartbeat(1, -2, new Signals.Status(3, 4, 2, BitSet.valueOf(new byte[] {5}))),
          new Signals.Ack(-1, 2),
          new Signals.Propose(new View(1, 2, List.of(new View.Seat(2, 3), new View.Seat(0, 4)))),
          new Signals.Goodbye(1, 2),
          new Link.Probe(1, 2),
          new Link.Receipt(1, 2, true),
          new Visits.Ping(1, -2),
          new Visits.Welcome(PONG),
          PONG,
          new Visits.Dismiss(1, "why"),
          new Visits.Farewell(1));

  private static final List<Message> BODIES =
      List.of(
          new Opening.Report(1),
          new Opening.Vouch(1),
          new Opening.Prepare(1),
          new Opening.Confirm(),
          new Opening.Open(),
          new RollCalls.Call(),
          new RollCalls.Present(),
          new Central.Request("打印机", Long.MAX_VALUE, true),
          new Central.Grant(1, 2),
          new Central.Release("a", 1),
          new Central.Busy(1),
          new Central.Keep("a", 1),
          new RicartAgrawala.Request("a", 1, 2, false),
          new RicartAgrawala.Reply(1, 2),
          new RicartAgrawala.Busy(1),
          new RicartAgrawala.Withdraw("a", 1),
          new TokenRing.Token("a", true, 2),
          new TokenRing.Fetch("a"),
          new TokenRing.Scout("a", 1, 2),
          new TokenRing.Keep("a"),
          new Surveys.Ask(2, Query.breakHold("a", "id")),
          new Surveys.Finding(1, new Sighting("a", 2, 3, "id", HOLDER, 4)),
          new Surveys.Answered(1),
          new Visits.Acquire(1, "a", "id", HOLDER, true, false),
          new Visits.End(1),
          new Visits.News(3, Visits.Kind.GRANTED, 2, "why"));

  static final List<Message> ALL =
      Stream.concat(FRAMES.stream(), BODIES.stream().map(body -> new Link.Data(7, 8, 9, body)))
          .toList();

  private Samples() {}
}
