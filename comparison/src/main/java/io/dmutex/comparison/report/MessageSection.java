package io.dmutex.comparison.report;

import static io.dmutex.comparison.report.Table.number;

import io.dmutex.comparison.results.Messages;
import io.dmutex.comparison.results.Results;
import io.dmutex.comparison.subject.Family;
import java.util.List;

/** The counted messages beside the textbook's. */
final class MessageSection {
  private MessageSection() {}

  static Section of(Results results) {
    List<Messages> groups =
        results.messages().stream().filter(one -> one.subject().family() == Family.PEERS).toList();
    List<Chart> charts =
        groups.isEmpty()
            ? List.of()
            : List.of(
                GrowthChart.of(
                    "messages-idle",
                    "Messages for one entry: idle",
                    groups,
                    one -> one.idle().messages()),
                GrowthChart.of(
                    "messages-loaded",
                    "Messages for one entry: loaded",
                    groups,
                    one -> one.loaded().messages()));
    return new Section(
        "Messages",
        List.of(
            "An entry is one acquire and its release. Idle, one member that is not the leader wants"
                + " the lock; loaded, all want it all the time. Upkeep is the heartbeats of the"
                + " whole group while nobody wants a lock, and is not among the messages.",
            "Simulated groups run the members' real code on a network where computing takes no"
                + " time. A real group has at most 64 members."),
        charts,
        List.of(onSockets(groups), simulated(groups), toServers(results)));
  }

  private static Table onSockets(List<Messages> groups) {
    Table table =
        Table.of(
            "Counted on real sockets",
            "Algorithm",
            "Members",
            "Textbook",
            "Idle",
            "Loaded",
            "Bytes, idle",
            "Bytes, loaded",
            "Upkeep/s");
    for (Messages one : groups.stream().filter(one -> !one.simulated()).toList()) {
      table.add(
          one.subject().title(),
          one.members(),
          theory(one),
          number(one.idle().messages()),
          number(one.loaded().messages()),
          number(one.idle().bytes()),
          number(one.loaded().bytes()),
          number(one.upkeepPerSecond()));
    }
    return table;
  }

  private static Table simulated(List<Messages> groups) {
    Table table =
        Table.of(
            "Simulated",
            "Algorithm",
            "Members",
            "Textbook",
            "Idle",
            "Loaded",
            "Free lock, round trips",
            "Hand-over, round trips",
            "Upkeep/s");
    for (Messages one : groups.stream().filter(Messages::simulated).toList()) {
      table.add(
          one.subject().title(),
          one.members(),
          theory(one),
          number(one.idle().messages()),
          number(one.loaded().messages()),
          number(one.idle().roundTrips()),
          number(one.loaded().roundTrips()),
          number(one.upkeepPerSecond()));
    }
    return table;
  }

  private static Table toServers(Results results) {
    Table table =
        Table.of(
            "Through a server: the clients' writes, and the bytes both ways",
            "Subject",
            "Clients",
            "Writes, idle",
            "Writes, loaded",
            "Bytes, idle",
            "Bytes, loaded");
    for (Messages one : results.messages()) {
      if (one.subject().family() != Family.PEERS) {
        table.add(
            one.subject().title(),
            one.members(),
            number(one.idle().messages()),
            number(one.loaded().messages()),
            number(one.idle().bytes()),
            number(one.loaded().bytes()));
      }
    }
    return table;
  }

  private static String theory(Messages group) {
    return switch (group.subject()) {
      case RICART_AGRAWALA -> String.valueOf(2 * (group.members() - 1));
      case TOKEN_RING -> "1 to " + group.members();
      default -> "3";
    };
  }
}
