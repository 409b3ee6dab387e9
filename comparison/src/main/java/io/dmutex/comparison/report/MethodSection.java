package io.dmutex.comparison.report;

import static io.dmutex.comparison.report.Table.number;

import io.dmutex.comparison.results.Results;
import io.dmutex.comparison.results.Setup;
import java.util.List;

/** How the run was made. */
final class MethodSection {
  private MethodSection() {}

  static Section of(Results results) {
    Setup setup = results.setup();
    Table networks = Table.of("A one-byte echo on each network", "Network", "ms", "Of that, added");
    results
        .roundTrips()
        .forEach(
            one ->
                networks.add(
                    one.network().title(), number(one.millis()), number(one.addedMillis())));
    Table versions = Table.of("Versions", "Software", "Version");
    setup.versions().forEach(versions::add);
    return new Section(
        "Method",
        List.of(
            """
            Each subject's clients run in a JVM of their own. After a warm-up, subjects on the same \
            kind of server take turns for %d rounds of %s s, or twice that when contended, \
            and four times for hot locks, readers and permits. Each \
            thread takes one unmeasured turn first; when contended, one does, and the others \
            queue behind it. A hot lock's threads arrive one by one, in an unmeasured lead-in of a \
            quarter of a round. Every \
            grant is checked for overlap with another. A group has eight members, and the client \
            that works alone is not its leader.\
            """
                .formatted(setup.rounds(), number(setup.roundSeconds())),
            """
            Proxies add the round trips. Clients, proxies and the servers that the run started share \
            one machine's cores, so a subject that needs much processor time loses more than it \
            would on a real network. Of those servers only PostgreSQL syncs to disk, as it does by default. \
            ZooKeeper is one server.\
            """
                + (setup.ownServers()
                    ? " Some servers were given by flags; for those, loopback means no added delay."
                    : ""),
            """
            dmutex has its default options. Redisson has its watchdog on and an I/O thread for each \
            core. Spring Integration's \
            registry is in pub/sub mode on Lettuce, without renewal. Curator's lock is \
            InterProcessMutex. The textbook lock is SET NX PX on Jedis, with a 50 ms poll and a \
            Lua release. Redlock has three servers. The rivals' read-write locks are \
            RReadWriteLock and InterProcessReadWriteLock, and their semaphores RSemaphore and \
            InterProcessSemaphoreV2.\
            """,
            """
            On PostgreSQL, each rival's client has a HikariCP pool with a connection for every thread. \
            JdbcLockRegistry and ShedLock try again every 50 ms, and ShedLock uses the database's \
            clock. Their commits wait for the disk. Those of dmutex do not, since it grants nothing \
            for a while after a crash instead. An advisory lock writes nothing.\
            """),
        List.of(),
        List.of(networks, versions));
  }

  static Section code(Results results) {
    Table table = Table.of("Lines of code in each part", "Part", "Lines");
    results.code().forEach(size -> table.add(size.part(), Table.count(size.lines())));
    return new Section(
        "Lines of code",
        List.of("Without blank lines, comments, imports and tests."),
        List.of(),
        List.of(table));
  }
}
