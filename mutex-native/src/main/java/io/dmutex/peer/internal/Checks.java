package io.dmutex.peer.internal;

import io.dmutex.peer.internal.net.PeerSettings;
import io.dmutex.spi.Address;
import io.dmutex.spi.Durations;
import io.dmutex.spi.Finding;
import io.dmutex.spi.Timing;
import java.util.ArrayList;
import java.util.List;

/** Describes a group that is granting, for an operator. */
final class Checks {
  private Checks() {}

  static List<Finding> of(Timing timing, List<Address> list, List<Integer> view) {
    List<Address> present = view.stream().sorted().map(list::get).toList();
    List<Address> missing = new ArrayList<>(list);
    missing.removeAll(present);
    String members =
        "%d of %d in view: %s".formatted(present.size(), list.size(), PeerSettings.format(present));
    return List.of(
        missing.isEmpty()
            ? Finding.ok("members", members)
            : Finding.warning(
                "members", members + "; start or reconnect " + PeerSettings.format(missing)),
        Finding.ok("leader", list.get(view.get(0)).toString()),
        Finding.ok("lease", Durations.format(timing.lease())));
  }
}
