package io.dmutex.peer.internal.view;

import static io.dmutex.peer.internal.view.Presence.Phase.OPENING;
import static io.dmutex.peer.internal.view.Presence.Phase.OUT;
import static io.dmutex.peer.internal.view.Presence.Phase.RUNNING;

import io.dmutex.internal.config.Address;
import io.dmutex.peer.internal.view.Presence.Phase;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps two groups from granting at once while their {@link GroupConfig} is being changed by a
 * rolling restart. A <em>foreign member</em> belongs to another group whose list overlaps this
 * one's. The two share no connection: they poll each other with handshakes, which carry their
 * {@link Presence}.
 *
 * <p>A foreign member is <em>active</em> if it last said that it is in a view, and enough of its
 * list is unaccounted for to make a majority. Silence changes nothing, since it may be a partition.
 *
 * <pre>
 * Phase    This member is        Rule
 * OUT      in no view            Stay out while a foreign member is active: it may count on that.
 * OPENING  in a view, not open   Leave if an active one has precedence. Vouch only when all have
 *                                been told, and none was active or in a view for a lease.
 * RUNNING  in a view, and one    Leave if an active one has precedence: the groups have met too
 *          has opened            late.
 * </pre>
 *
 * <p>Invariant: of two members of different groups that are in contact, at most one vouches. Each
 * enters its view before it asks the other, so whichever asks last finds the other active.
 * Precedence only decides which of them leaves.
 *
 * <p>A group of one may be a single misconfigured process, which must stop nobody. So it gives way
 * to any longer list, whose members do not stay out for it.
 */
final class ForeignMembers {
  /** A group that is running goes on, unless it is a group of one. */
  private static final Comparator<Contender> PRECEDENCE =
      Comparator.comparing((Contender c) -> c.phase == RUNNING && !isAlone(c.config))
          .thenComparing(c -> c.config.members().size())
          .thenComparing(c -> c.phase == RUNNING)
          .thenComparing(c -> c.config.tokenFloor())
          .thenComparing(c -> c.config.lease())
          .thenComparing(c -> c.config.scheme())
          .thenComparing(c -> GroupConfig.format(c.config.members()));

  private record Contender(GroupConfig config, Phase phase) {}

  /**
   * What a foreign member said last.
   *
   * @param answered the number of the latest of this member's presences that it has read
   */
  private record ForeignMember(GroupConfig config, Presence presence, long heardAt, long answered) {
    boolean isInAView() {
      return presence.phase() != OUT;
    }
  }

  private final GroupConfig ours;
  private final LeaseTiming lease;
  private final FailureDetector detector;
  private final Environment environment;
  private final Map<Address, ForeignMember> byAddress = new LinkedHashMap<>();
  private final Map<Address, Long> referredAt = new LinkedHashMap<>();
  private List<ForeignMember> active = List.of();
  private Phase phase = OUT;
  private long presences;
  private long presencesWhileOut;
  private long enteredAt;
  private long reviewedAt;

  /** By then, foreign members have had time to poll, and every hold of theirs has run out. */
  private long clearAt;

  ForeignMembers(
      GroupConfig ours, LeaseTiming lease, FailureDetector detector, Environment environment) {
    this.ours = ours;
    this.lease = lease;
    this.detector = detector;
    this.environment = environment;
    reviewedAt = environment.now();
    clearAt = reviewedAt;
  }

  Presence presence(long incarnation, boolean hasQuorumLease, long highestToken) {
    return new Presence(incarnation, ++presences, phase, hasQuorumLease, highestToken);
  }

  void enterView() {
    if (phase == OUT) {
      phase = OPENING;
      presencesWhileOut = presences;
      enteredAt = environment.now();
    }
  }

  /**
   * An open view shows that what foreign members said before is out of date. They go on polling.
   */
  void viewOpened() {
    if (phase == OPENING) {
      phase = RUNNING;
      byAddress.clear();
    }
  }

  void leaveView() {
    phase = OUT;
  }

  /**
   * Notes what a foreign member said in a handshake.
   *
   * @param answered the number of this member's presence that it had read by then, or 0
   */
  void meet(GroupConfig theirs, Presence presence, long answered) {
    ForeignMember last = byAddress.get(theirs.self());
    Presence latest = presence;
    long latestAnswered = answered;
    if (last != null && last.presence.incarnation() == presence.incarnation()) {
      latest = last.presence.number() > presence.number() ? last.presence : presence;
      latestAnswered = Math.max(last.answered, answered);
    }
    ForeignMember foreign = new ForeignMember(theirs, latest, environment.now(), latestAnswered);
    byAddress.put(theirs.self(), foreign);
    // One that has not been watched may have left its view a moment ago, with holds still valid.
    boolean watched = last != null && !isALeaseAgo(last.heardAt);
    if (foreign.isInAView() || (!watched && latest.hasQuorumLease())) {
      waitOut(foreign);
    }
  }

  /** Notes that the process in a slot belongs to this group, whatever ran there before. */
  void heardFrom(int slot) {
    byAddress.remove(ours.members().get(slot));
  }

  /** Notes foreign members that a member of this group has met. They may never dial this one. */
  void refer(List<Address> addresses) {
    addresses.forEach(address -> referredAt.put(address, environment.now()));
  }

  /** Works out who is active. Due after each event, before the questions below. */
  void review() {
    long now = environment.now();
    if (now - reviewedAt > lease.idle()) {
      waitFor(lease.silence()); // This process was paused, so no foreign poll could reach it.
    }
    reviewedAt = now;
    if (byAddress.isEmpty() && active.isEmpty()) {
      return;
    }
    active.forEach(this::waitOut);
    if (phase == RUNNING) {
      // A foreign member that has met this member remembers it, so it need not be remembered here.
      byAddress.values().removeIf(foreign -> isALeaseAgo(foreign.heardAt));
    }
    active =
        byAddress.values().stream()
            .filter(foreign -> foreign.isInAView() && mayHaveAMajority(foreign.config))
            .toList();
  }

  boolean havePrecedence() {
    return !active.isEmpty() && active.stream().anyMatch(this::hasPrecedence);
  }

  boolean allowVouching() {
    return phase == RUNNING
        || (active.isEmpty() && environment.now() - clearAt >= 0 && haveAllBeenTold());
  }

  List<Address> activeAddresses() {
    return active.stream().map(foreign -> foreign.config.self()).limit(Roster.MAX_SIZE).toList();
  }

  /** Returns whom to poll: every foreign member, and all that may be in a view with one. */
  Set<Address> toPoll() {
    referredAt.values().removeIf(this::isALeaseAgo);
    Set<Address> addresses = new LinkedHashSet<>(referredAt.keySet());
    addresses.addAll(byAddress.keySet());
    active.forEach(foreign -> addresses.addAll(foreign.config.members()));
    addresses.remove(ours.self());
    return addresses;
  }

  /** Says which foreign member keeps this member from granting, if one does. */
  @Nullable String obstacle() {
    if (active.isEmpty() || (phase == RUNNING && !havePrecedence())) {
      return null;
    }
    ForeignMember foreign = active.get(0);
    String who = foreign.config.self() + " " + ours.difference(foreign.config);
    return isALeaseAgo(foreign.heardAt)
        ? who
            + ", and fell silent while its group may have been granting;"
            + " if that group has stopped, restart this member"
        : who + ", and its group may still be granting";
  }

  private boolean hasPrecedence(ForeignMember foreign) {
    if (phase == OUT && !isAlone(foreign.config)) {
      return true;
    }
    Contender theirs = new Contender(foreign.config, foreign.presence.phase());
    return PRECEDENCE.compare(theirs, new Contender(ours, phase)) > 0;
  }

  /**
   * Tells whether every foreign member has read that this one is in a view. After a lease it stops
   * waiting for them: otherwise one that was out, and then died, would block this group for good.
   */
  private boolean haveAllBeenTold() {
    return isALeaseAgo(enteredAt)
        || byAddress.values().stream().allMatch(foreign -> foreign.answered > presencesWhileOut);
  }

  private boolean mayHaveAMajority(GroupConfig group) {
    long possible = group.members().stream().filter(address -> mayBeIn(group, address)).count();
    return possible >= group.roster().majority();
  }

  private boolean mayBeIn(GroupConfig group, Address address) {
    ForeignMember foreign = byAddress.get(address);
    if (foreign != null) {
      return foreign.config.isSameGroup(group) && (foreign.isInAView() || isAlone(ours));
    }
    int slot = ours.members().indexOf(address);
    return slot < 0 || (slot != ours.slot() && !detector.reaches(detector.idOf(slot)));
  }

  private void waitOut(ForeignMember foreign) {
    waitFor(foreign.config.lease().toNanos());
  }

  private void waitFor(long nanos) {
    long until = environment.now() + nanos;
    clearAt = until - clearAt > 0 ? until : clearAt;
  }

  private static boolean isAlone(GroupConfig group) {
    return group.members().size() == 1;
  }

  private boolean isALeaseAgo(long time) {
    return environment.now() - time >= lease.length();
  }
}
