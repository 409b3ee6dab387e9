package io.dmutex.peer.internal.view;

import static java.util.stream.Collectors.joining;

import io.dmutex.internal.config.Address;
import io.dmutex.internal.text.Durations;
import io.dmutex.peer.internal.algorithm.Scheme;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a process was configured with. Members whose configurations differ in more than the slot
 * belong to different groups.
 *
 * @param members the list, in order of slots; empty for a guest
 * @param slot its own, or {@link #GUEST}
 */
public record GroupConfig(
    Scheme scheme, Duration lease, long tokenFloor, List<Address> members, int slot) {
  /** A guest's slot. */
  public static final int GUEST = -1;

  /** Writes a list as a URI has it. */
  public static String format(List<Address> addresses) {
    return addresses.stream().map(Address::toString).collect(joining(","));
  }

  /** Tells a member from a guest. */
  public boolean isMember() {
    return slot != GUEST;
  }

  /** Returns a member's own entry in the list. */
  public Address self() {
    return members.get(slot);
  }

  /** Returns a member's list, as far as views care. */
  public Roster roster() {
    return new Roster(members.size(), slot);
  }

  /** Tells whether both are members of one group. */
  public boolean isSameGroup(GroupConfig theirs) {
    return isMember() && theirs.isMember() && difference(theirs) == null;
  }

  /** Tells whether two lists may be the old and the new one of a single deployment. */
  public boolean overlaps(GroupConfig theirs) {
    return !Collections.disjoint(members, theirs.members);
  }

  /** Says what keeps a peer out of this group, as a clause that follows its address; or null. */
  public @Nullable String difference(GroupConfig theirs) {
    if (theirs.scheme != scheme) {
      return "runs the algorithm %s, not %s".formatted(theirs.scheme, scheme);
    }
    if (!theirs.lease.equals(lease)) {
      return "has lease=%s, not %s"
          .formatted(Durations.format(theirs.lease), Durations.format(lease));
    }
    if (isMember() && theirs.isMember() && !theirs.members.equals(members)) {
      return "has the list %s, not %s".formatted(format(theirs.members), format(members));
    }
    // The members' floor applies to every token, which suits a guest that asks for a lower one.
    boolean suits =
        theirs.tokenFloor == tokenFloor
            || (theirs.tokenFloor < tokenFloor ? !theirs.isMember() : !isMember());
    return suits ? null : "has token-floor=" + theirs.tokenFloor + ", not " + tokenFloor;
  }
}
