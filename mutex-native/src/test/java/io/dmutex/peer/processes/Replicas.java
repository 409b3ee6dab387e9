package io.dmutex.peer.processes;

import io.dmutex.internal.config.Address;
import io.dmutex.peer.Group;
import io.dmutex.peer.internal.algorithm.Scheme;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.proxy.Faults;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Three members in three JVMs, each of which dials the others through proxies of its own. */
final class Replicas implements AutoCloseable {
  static final Duration LEASE = Duration.ofSeconds(3);
  private static final int SIZE = 3;

  /** The list, and clients in this JVM. */
  final Group group;

  private final PeerProcess[] members = new PeerProcess[SIZE];
  private final FaultProxy[][] links = new FaultProxy[SIZE][SIZE];

  Replicas(Scheme scheme) {
    group = new Group(scheme, SIZE, "secret=s&timeout=2s&lease=" + LEASE);
    for (int from = 0; from < SIZE; from++) {
      for (int to = 0; to < SIZE; to++) {
        links[from][to] = FaultProxy.to(address(to).host(), address(to).port());
      }
    }
  }

  /** Returns a member, counting round the list. */
  PeerProcess member(int slot) {
    return members[slot % SIZE];
  }

  Address address(int slot) {
    return group.addresses().get(slot % SIZE);
  }

  int leader() throws InterruptedException {
    return group.addresses().indexOf(member(0).leader());
  }

  /** Starts members, and waits until all three grant in one view. */
  void start(int... slots) throws InterruptedException {
    for (int each : slots) {
      int slot = each % SIZE;
      Map<Address, String> detours =
          Map.of(
              address(slot + 1), links[slot][(slot + 1) % SIZE].address(),
              address(slot + 2), links[slot][(slot + 2) % SIZE].address());
      members[slot] = new PeerProcess(List.of(), group.memberUri(slot), detours);
    }
    for (int slot : slots) {
      member(slot).awaitView(SIZE);
    }
    awaitFullView();
  }

  void awaitFullView() throws InterruptedException {
    for (PeerProcess member : members) {
      member.awaitView(SIZE);
    }
  }

  /** Returns every link to and from one member. */
  Faults linksOf(int slot) {
    List<FaultProxy> own = new ArrayList<>();
    for (int other = 0; other < SIZE; other++) {
      own.addAll(List.of(links[slot % SIZE][other], links[other][slot % SIZE]));
    }
    return Faults.all(own);
  }

  @Override
  public void close() {
    group.close();
    for (int slot = 0; slot < SIZE; slot++) {
      if (members[slot] != null) {
        members[slot].close();
      }
      List.of(links[slot]).forEach(FaultProxy::close);
    }
  }
}
