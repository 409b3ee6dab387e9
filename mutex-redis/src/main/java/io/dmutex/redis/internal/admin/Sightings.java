package io.dmutex.redis.internal.admin;

import static java.util.stream.Collectors.groupingBy;

import io.dmutex.MutexInfo;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** The holds of one lock that some of the stores have shown. Those that a majority has count. */
final class Sightings {
  private final int majority;

  /** For each hold that a majority has, or may have with the silent stores, what each one said. */
  private final List<List<MutexInfo>> possible;

  Sightings(Quorum quorum, List<List<MutexInfo>> answers) {
    majority = quorum.majority();
    int silent = quorum.routers().size() - answers.size();
    possible =
        answers.stream()
            .flatMap(List::stream)
            .collect(groupingBy(MutexInfo::holdId))
            .values()
            .stream()
            .filter(seen -> seen.size() + silent >= majority)
            .toList();
  }

  /** Tells whether further answers could change nothing. */
  boolean areConclusive() {
    return possible.stream().allMatch(seen -> seen.size() >= majority);
  }

  boolean haveConfirmedAHolder() {
    return possible.stream().anyMatch(seen -> seen.size() >= majority);
  }

  List<MutexInfo> holders() {
    return possible.stream()
        .map(seen -> Collections.min(seen, Comparator.comparingInt(MutexInfo::waiters)))
        .map(info -> info.withHolders(possible.size()))
        .toList();
  }
}
