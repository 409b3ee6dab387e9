package io.dmutex.peer.internal.wire;

import static io.dmutex.peer.internal.wire.FieldReader.require;

import io.dmutex.internal.config.Address;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.peer.internal.node.GuestMessages;
import io.dmutex.peer.internal.view.GroupConfig;
import io.dmutex.peer.internal.view.MemberMessages;
import io.dmutex.peer.internal.view.Presence;
import io.dmutex.peer.internal.view.ReliableLink;
import io.dmutex.peer.internal.view.Roster;
import io.dmutex.peer.internal.view.View;
import io.dmutex.peer.internal.wire.Handshakes.Greeting;
import io.dmutex.peer.internal.wire.Handshakes.Hello;
import io.dmutex.peer.internal.wire.Handshakes.Proof;
import io.dmutex.peer.internal.wire.Handshakes.Reason;
import io.dmutex.peer.internal.wire.Handshakes.Refusal;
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

  private static final int MAX_SIGNATURE = 64;
  private static final int MAX_SIGNATURES = 8;

  static {
    handshake();
    signals();
    links();
    sessions();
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
        (out, m) -> write(write(out, m.config()), m.presence()),
        in -> new Hello(readConfig(in), readPresence(in)));
    CATALOG.add(
        2,
        Refusal.class,
        (out, m) -> out.choice(m.reason()),
        in -> new Refusal(in.choice(Reason.values())));
    CATALOG.add(
        3,
        Proof.class,
        (out, m) -> out.list(m.signatures(), FieldWriter::text),
        in -> new Proof(in.list(MAX_SIGNATURES, () -> in.text(MAX_SIGNATURE))));
  }

  private static void signals() {
    CATALOG.add(
        10,
        MemberMessages.Heartbeat.class,
        (out, m) -> write(out.fixed(m.incarnation()).fixed(m.sentAt()), m.status()),
        in -> new MemberMessages.Heartbeat(in.fixed(), in.fixed(), readStatus(in)));
    CATALOG.add(
        11,
        MemberMessages.Ack.class,
        (out, m) -> out.fixed(m.sentAt()).fixed(m.view()),
        in -> new MemberMessages.Ack(in.fixed(), in.fixed()));
    CATALOG.add(
        12,
        MemberMessages.Propose.class,
        (out, m) -> write(out, m.view()),
        in -> new MemberMessages.Propose(readView(in)));
    CATALOG.add(
        13,
        MemberMessages.Goodbye.class,
        (out, m) -> out.fixed(m.incarnation()).fixed(m.highestToken()),
        in -> new MemberMessages.Goodbye(in.fixed(), in.fixed()));
    CATALOG.add(
        14,
        MemberMessages.Referral.class,
        (out, m) -> write(out, m.foreignMembers()),
        in -> new MemberMessages.Referral(readAddresses(in)));
  }

  private static void links() {
    CATALOG.add(
        20,
        ReliableLink.Data.class,
        (out, m) ->
            Bodies.CATALOG.write(
                out.fixed(m.channel()).count(m.number()).count(m.received()), m.body()),
        in -> new ReliableLink.Data(in.fixed(), in.count(), in.count(), Bodies.CATALOG.read(in)));
    CATALOG.add(
        21,
        ReliableLink.Probe.class,
        (out, m) -> out.fixed(m.channel()).count(m.sent()),
        in -> new ReliableLink.Probe(in.fixed(), in.count()));
    CATALOG.add(
        22,
        ReliableLink.Receipt.class,
        (out, m) -> out.fixed(m.channel()).count(m.received()).flag(m.gap()),
        in -> new ReliableLink.Receipt(in.fixed(), in.count(), in.flag()));
  }

  private static void sessions() {
    CATALOG.add(
        30,
        GuestMessages.Ping.class,
        (out, m) -> out.fixed(m.session()).fixed(m.sentAt()),
        in -> new GuestMessages.Ping(in.fixed(), in.fixed()));
    CATALOG.add(
        31,
        GuestMessages.Welcome.class,
        (out, m) -> write(out, m.pong()),
        in -> new GuestMessages.Welcome(readPong(in)));
    CATALOG.add(32, GuestMessages.Pong.class, Frames::write, Frames::readPong);
    CATALOG.add(
        33,
        GuestMessages.Dismiss.class,
        (out, m) -> out.fixed(m.session()).prose(m.reason()),
        in -> new GuestMessages.Dismiss(in.fixed(), in.prose()));
    CATALOG.add(
        34,
        GuestMessages.EndSession.class,
        (out, m) -> out.fixed(m.session()),
        in -> new GuestMessages.EndSession(in.fixed()));
  }

  private static Greeting readGreeting(FieldReader in) {
    require(in.fixed() == MARK, "a foreign greeting");
    int version = in.atMost(Integer.MAX_VALUE);
    return new Greeting(version, version == Wire.VERSION ? in.text(MAX_SIGNATURE) : "");
  }

  private static FieldWriter write(FieldWriter out, GroupConfig config) {
    out.choice(config.scheme()).count(config.lease().toNanos()).count(config.tokenFloor());
    return write(out, config.members()).count(config.slot() + 1L);
  }

  private static GroupConfig readConfig(FieldReader in) {
    Scheme scheme = in.choice(Scheme.values());
    Duration lease = Duration.ofNanos(in.count());
    long tokenFloor = in.count();
    List<Address> members = readAddresses(in);
    int slot = in.atMost(members.size()) - 1;
    require(slot != GroupConfig.GUEST || members.isEmpty(), "a guest with a list");
    return new GroupConfig(scheme, lease, tokenFloor, members, slot);
  }

  private static void write(FieldWriter out, Presence presence) {
    out.fixed(presence.incarnation()).count(presence.number()).choice(presence.phase());
    out.flag(presence.hasQuorumLease()).fixed(presence.highestToken());
  }

  private static Presence readPresence(FieldReader in) {
    return new Presence(
        in.fixed(), in.count(), in.choice(Presence.Phase.values()), in.flag(), in.fixed());
  }

  private static FieldWriter write(FieldWriter out, List<Address> addresses) {
    return out.list(addresses, (element, address) -> element.text(address.toString()));
  }

  private static List<Address> readAddresses(FieldReader in) {
    return in.list(Roster.MAX_SIZE, () -> readAddress(in));
  }

  private static Address readAddress(FieldReader in) {
    try {
      return Address.parse(in.name(), Address.PORT_REQUIRED);
    } catch (IllegalArgumentException e) {
      throw new CorruptedFrameException("A frame has a bad address");
    }
  }

  private static void write(FieldWriter out, MemberMessages.Status status) {
    out.count(status.epoch()).fixed(status.view()).count(status.leader() + 1L);
    out.list(Arrays.stream(status.contacts().toLongArray()).boxed().toList(), FieldWriter::fixed);
  }

  private static MemberMessages.Status readStatus(FieldReader in) {
    long epoch = in.count();
    long view = in.fixed();
    int leader = in.atMost(in.members()) - 1;
    List<Long> words = in.list(1 + in.members() / Long.SIZE, in::fixed);
    BitSet contacts = BitSet.valueOf(words.stream().mapToLong(Long::longValue).toArray());
    require(contacts.length() <= in.members(), "a contact that is not in the list");
    return new MemberMessages.Status(epoch, view, leader, contacts);
  }

  private static void write(FieldWriter out, View view) {
    out.count(view.epoch()).fixed(view.id());
    out.list(
        view.members(),
        (element, member) -> element.count(member.slot()).fixed(member.incarnation()));
  }

  private static View readView(FieldReader in) {
    View view =
        new View(
            in.count(),
            in.fixed(),
            in.list(in.members(), () -> new View.MemberId(in.slot(), in.fixed())));
    long slots = view.members().stream().mapToInt(View.MemberId::slot).distinct().count();
    require(slots > 0 && slots == view.members().size(), "an impossible view");
    return view;
  }

  private static void write(FieldWriter out, GuestMessages.Pong pong) {
    out.fixed(pong.session()).fixed(pong.sentAt()).count(pong.leaseLeft());
    out.list(pong.view(), (element, slot) -> element.count(slot));
  }

  private static GuestMessages.Pong readPong(FieldReader in) {
    return new GuestMessages.Pong(
        in.fixed(), in.fixed(), in.count(), in.list(in.members(), in::slot));
  }
}
