package io.dmutex.comparison.faults.deployment;

import static java.util.stream.Collectors.joining;

import io.dmutex.comparison.faults.schedule.Fault;
import io.dmutex.comparison.faults.schedule.Scene;
import io.dmutex.comparison.faults.stage.Seat;
import io.dmutex.comparison.faults.stage.WorkerProcess;
import io.dmutex.testkit.internal.LoopbackPorts;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.proxy.Faults;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Three members and a guest, all of them workers, with a proxy from each to each member. */
final class NativeGroup implements Deployment {
  private static final int MEMBERS = 3;

  /** How one worker dials one member. The guest has the number after the last member's. */
  private record Link(int from, int to, FaultProxy proxy) {}

  private final List<Integer> ports =
      Stream.generate(LoopbackPorts::free).limit(MEMBERS).sorted().toList();
  private final List<Link> links = new ArrayList<>();
  private final String scheme;

  NativeGroup(String scheme) {
    this.scheme = scheme;
    for (int from = 0; from <= MEMBERS; from++) {
      for (int to = 0; to < MEMBERS; to++) {
        if (from != to) {
          links.add(new Link(from, to, FaultProxy.to(LoopbackPorts.LOOPBACK, ports.get(to))));
        }
      }
    }
  }

  @Override
  public List<Seat> seats() {
    return Stream.iterate(0, worker -> worker + 1).limit(MEMBERS + 1).map(this::seatOf).toList();
  }

  @Override
  public List<Fault> faults() {
    return List.of(
        Fault.ofServer("cut two members off from each other", this::cutPair),
        Fault.alone("cut every link", scene -> cut(links)),
        Fault.alone("kill every member", NativeGroup::killMembers));
  }

  @Override
  public void settle() {}

  @Override
  public List<String> stored() {
    return List.of();
  }

  @Override
  public void close() {
    links.forEach(link -> link.proxy().close());
  }

  private Seat seatOf(int worker) {
    String list = ports.stream().map(NativeGroup::address).collect(joining(","));
    String self = worker < MEMBERS ? "&self=" + address(ports.get(worker)) : "";
    Map<Integer, Integer> detours = new HashMap<>();
    List<FaultProxy> outgoing = new ArrayList<>();
    List<FaultProxy> incoming = new ArrayList<>();
    for (Link link : links) {
      if (link.from() == worker) {
        detours.put(ports.get(link.to()), link.proxy().port());
        outgoing.add(link.proxy());
      } else if (link.to() == worker) {
        incoming.add(link.proxy());
      }
    }
    return new Seat(scheme + "://" + list + "?secret=faults" + self, detours, outgoing, incoming);
  }

  private Fault.Repair cutPair(Scene scene) {
    int third = scene.dice().nextInt(MEMBERS);
    return cut(
        links.stream()
            .filter(link -> link.from() < MEMBERS && link.from() != third && link.to() != third)
            .toList());
  }

  private static Fault.Repair cut(List<Link> links) {
    Faults all = Faults.all(links.stream().map(Link::proxy).toList());
    all.cut();
    return all::heal;
  }

  private static Fault.Repair killMembers(Scene scene) throws InterruptedException {
    List<WorkerProcess> members = scene.stage().workers().subList(0, MEMBERS);
    for (WorkerProcess member : members) {
      member.kill();
    }
    return () -> {
      for (WorkerProcess member : members) {
        member.start();
      }
    };
  }

  private static String address(int port) {
    return LoopbackPorts.LOOPBACK + ":" + port;
  }
}
