package io.dmutex.peer.internal.wire;

import static io.dmutex.peer.internal.wire.FieldReader.require;

import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.peer.internal.node.Visits;
import io.dmutex.peer.internal.view.Link;
import io.dmutex.peer.internal.view.Signals;
import io.dmutex.peer.internal.view.View;
import io.dmutex.peer.internal.wire.Handshakes.Greeting;
import io.dmutex.peer.internal.wire.Handshakes.Hello;
import io.dmutex.peer.internal.wire.Handshakes.Reason;
import io.dmutex.peer.internal.wire.Handshakes.Refusal;
import io.dmutex.peer.internal.wire.Handshakes.Terms;
import io.dmutex.spi.Address;
import io.netty.handler.codec.CorruptedFrameException;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** The layout of each message that is a frame of its own. */
final class Frames {
  static final Catalog CATALOG = new Catalog();

  /** "dmutex", and a line end. */
  private static final long MARK = 0x646d_7574_6578_0d0aL;

  private static final int LONGEST_SIGNATURE = 64;

  static {
    handshake();
    signals();
    links();
    visits();
  }

  private Frames() {}

  private static void handshake() {
    CATALOG.add(
        0,
        Greeting.class,
        (out, m) -> out.fixed(MARK).count(m.version()).text(m.challenge()),
        Frames::readGreeting);
    CATALOG.add(
        1,
        Hello.class,
        (out, m) -> write(out, m.terms()).text(m.proof()),
        in -> new Hello(readTerms(in), in.text(LONGEST_SIGNATURE)));
    CATALOG.add(
        2,
        Refusal.class,
        (out, m) -> out.choice(m.reason()),
        in -> new Refusal(in.choice(Reason.values())));
  }

  private static void signals() {
    CATALOG.add(
        10,
        Signals.Heartbeat.class,
        (out, m) -> write(out.fixed(m.incarnation()).fixed(m.sentAt()), m.status()),
        in -> new Signals.Heartbeat(in.fixed(), in.fixed(), readStatus(in)));
    CATALOG.add(
        11,
        Signals.Ack.class,
        (out, m) -> out.fixed(m.sentAt()).fixed(m.view()),
        in -> new Signals.Ack(in.fixed(), in.fixed()));
    CATALOG.add(
        12,
        Signals.Propose.class,
        (out, m) -> write(out, m.view()),
        in -> new Signals.Propose(readView(in)));
    CATALOG.add(
        13,
        Signals.Goodbye.class,
        (out, m) -> out.fixed(m.incarnation()).fixed(m.highestToken()),
        in -> new Signals.Goodbye(in.fixed(), in.fixed()));
  }

  private static void links() {
    CATALOG.add(
        20,
        Link.Data.class,
        (out, m) ->
            Bodies.CATALOG.write(
                out.fixed(m.channel()).count(m.number()).count(m.received()), m.body()),
        in -> new Link.Data(in.fixed(), in.count(), in.count(), Bodies.CATALOG.read(in)));
    CATALOG.add(
        21,
        Link.Probe.class,
        (out, m) -> out.fixed(m.channel()).count(m.sent()),
        in -> new Link.Probe(in.fixed(), in.count()));
    CATALOG.add(
        22,
        Link.Receipt.class,
        (out, m) -> out.fixed(m.channel()).count(m.received()).flag(m.gap()),
        in -> new Link.Receipt(in.fixed(), in.count(), in.flag()));
  }

  private static void visits() {
    CATALOG.add(
        30,
        Visits.Ping.class,
        (out, m) -> out.fixed(m.visit()).fixed(m.sentAt()),
        in -> new Visits.Ping(in.fixed(), in.fixed()));
    CATALOG.add(
        31,
        Visits.Welcome.class,
        (out, m) -> write(out, m.pong()),
        in -> new Visits.Welcome(readPong(in)));
    CATALOG.add(32, Visits.Pong.class, Frames::write, Frames::readPong);
    CATALOG.add(
        33,
        Visits.Dismiss.class,
        (out, m) -> out.fixed(m.visit()).prose(m.reason()),
        in -> new Visits.Dismiss(in.fixed(), in.prose()));
    CATALOG.add(
        34,
        Visits.Farewell.class,
        (out, m) -> out.fixed(m.visit()),
        in -> new Visits.Farewell(in.fixed()));
  }

  private static Greeting readGreeting(FieldReader in) {
    require(in.fixed() == MARK, "a foreign greeting");
    int version = in.atMost(Integer.MAX_VALUE);
    if (version != Wire.VERSION) {
      in.buffer().skipBytes(in.buffer().readableBytes());
      return new Greeting(version, "");
    }
    return new Greeting(version, in.text(LONGEST_SIGNATURE));
  }

  private static FieldWriter write(FieldWriter out, Terms terms) {
    return out.choice(terms.scheme())
        .count(terms.lease().toNanos())
        .list(terms.members(), (element, member) -> element.text(member.toString()))
        .count(terms.slot() + 1L);
  }

  private static Terms readTerms(FieldReader in) {
    Scheme scheme = in.choice(Scheme.values());
    Duration lease = Duration.ofNanos(in.count());
    List<Address> members = in.list(Wire.MOST_MEMBERS, () -> readAddress(in));
    return new Terms(scheme, lease, members, in.atMost(members.size()) - 1);
  }

  private static Address readAddress(FieldReader in) {
    try {
      return Address.parse(in.name(), Address.PORT_REQUIRED);
    } catch (IllegalArgumentException e) {
      throw new CorruptedFrameException("A frame has a bad address");
    }
  }

  private static void write(FieldWriter out, Signals.Status status) {
    out.count(status.epoch()).fixed(status.view()).count(status.leader() + 1L);
    out.list(Arrays.stream(status.contacts().toLongArray()).boxed().toList(), FieldWriter::fixed);
  }

  private static Signals.Status readStatus(FieldReader in) {
    long epoch = in.count();
    long view = in.fixed();
    int leader = in.atMost(in.members()) - 1;
    List<Long> words = in.list(1 + in.members() / Long.SIZE, in::fixed);
    BitSet contacts = BitSet.valueOf(words.stream().mapToLong(Long::longValue).toArray());
    require(contacts.length() <= in.members(), "a contact that is not in the list");
    return new Signals.Status(epoch, view, leader, contacts);
  }

  private static void write(FieldWriter out, View view) {
    out.count(view.epoch()).fixed(view.id());
    out.list(view.seats(), (element, seat) -> element.count(seat.slot()).fixed(seat.incarnation()));
  }

  private static View readView(FieldReader in) {
    View view =
        new View(
            in.count(),
            in.fixed(),
            in.list(in.members(), () -> new View.Seat(in.slot(), in.fixed())));
    long slots = view.seats().stream().mapToInt(View.Seat::slot).distinct().count();
    require(slots > 0 && slots == view.seats().size(), "an impossible view");
    return view;
  }

  private static void write(FieldWriter out, Visits.Pong pong) {
    out.fixed(pong.visit()).fixed(pong.sentAt()).count(pong.standingLeft());
    out.list(pong.view(), (element, slot) -> element.count(slot));
  }

  private static Visits.Pong readPong(FieldReader in) {
    return new Visits.Pong(in.fixed(), in.fixed(), in.count(), in.list(in.members(), in::slot));
  }
}
