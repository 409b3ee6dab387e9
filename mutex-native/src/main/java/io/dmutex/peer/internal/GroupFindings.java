package io.dmutex.peer.internal;

import io.dmutex.internal.config.Address;
import io.dmutex.internal.config.Timing;
import io.dmutex.internal.text.Durations;
import io.dmutex.peer.internal.view.GroupConfig;
import io.dmutex.spi.Finding;
import java.util.ArrayList;
import java.util.List;

/** Describes a group that is granting, for an operator. */
final class GroupFindings {
  private GroupFindings() {}

  static List<Finding> of(Timing timing, List<Address> list, List<Integer> view) {
    List<Address> present = view.stream().sorted().map(list::get).toList();
    List<Address> missing = new ArrayList<>(list);
    missing.removeAll(present);
    String members =
        "%d of %d in view: %s".formatted(present.size(), list.size(), GroupConfig.format(present));
    return List.of(
        missing.isEmpty()
            ? Finding.ok("members", members)
            : Finding.warning(
                "members", members + "; start or reconnect " + GroupConfig.format(missing)),
        Finding.ok("leader", list.get(view.get(0)).toString()),
        Finding.ok("lease", Durations.format(timing.lease())));
  }
}
