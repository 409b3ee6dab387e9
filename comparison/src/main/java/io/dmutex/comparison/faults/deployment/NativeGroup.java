package io.dmutex.comparison.faults.deployment;

import static java.util.stream.Collectors.joining;

import io.dmutex.comparison.faults.schedule.Fault;
import io.dmutex.comparison.faults.schedule.Scene;
import io.dmutex.comparison.faults.stage.Seat;
import io.dmutex.comparison.faults.stage.Stage;
import io.dmutex.comparison.faults.stage.WorkerProcess;
import io.dmutex.comparison.faults.worker.Locks;
import io.dmutex.testkit.internal.LoopbackPorts;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.proxy.Faults;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Three or five members and a guest, all of them workers, with a proxy from each to each member.
 * The guest has the first seat, and knows only the first three members.
 */
final class NativeGroup implements Deployment {
  private static final int SMALL = 3;
  private static final int LARGE = 5;
  private static final int GUEST = -1;

  /** For so many leases a step of a change of list may stop all grants. */
  private static final double CHANGE_WAIT = 2;

  /** Long enough for a second group to open, if the lists allowed that. */
  private static final double STEP_LEASES = 1.5;

  /** How one member, or the guest, dials one member. */
  private record Link(int from, int to, FaultProxy proxy) {}

  private final List<Integer> ports =
      Stream.generate(LoopbackPorts::free).limit(LARGE).sorted().toList();
  private final List<Link> allLinks = new ArrayList<>();
  private final String scheme;
  private int size = SMALL;

  NativeGroup(String scheme) {
    this.scheme = scheme;
    for (int from = GUEST; from < LARGE; from++) {
      for (int to = 0; to < (from == GUEST ? SMALL : LARGE); to++) {
        if (from != to) {
          allLinks.add(new Link(from, to, FaultProxy.to(LoopbackPorts.LOOPBACK, ports.get(to))));
        }
      }
    }
  }

  @Override
  public List<Seat> seats() {
    return IntStream.range(GUEST, size).mapToObj(this::seatOf).toList();
  }

  @Override
  public List<Fault> faults() {
    Fault changeList =
        Fault.alone("change the list, one member at a time", this::changeList).forgetful();
    return List.of(
        Fault.ofServer("cut two members off from each other", this::cutPair),
        Fault.alone("cut every link", scene -> cut(links())),
        Fault.alone("kill every member", NativeGroup::killMembers).forgetful(),
        changeList, // Up,
        changeList); // and down again.
  }

  @Override
  public boolean isMadeOfWorkers() {
    return true;
  }

  @Override
  public void settle() {}

  @Override
  public List<String> stored() {
    return List.of();
  }

  @Override
  public void close() {
    allLinks.forEach(link -> link.proxy().close());
  }

  private List<Link> links() {
    return allLinks.stream().filter(link -> link.from() < size && link.to() < size).toList();
  }

  private Seat seatOf(int worker) {
    String list = ports.stream().limit(size).map(NativeGroup::address).collect(joining(","));
    String self = worker == GUEST ? "" : "&self=" + address(ports.get(worker));
    Map<Integer, Integer> detours = new HashMap<>();
    allLinks.stream()
        .filter(link -> link.from() == worker)
        .forEach(link -> detours.put(ports.get(link.to()), link.proxy().port()));
    return new Seat(
        scheme + "://" + list + "?secret=faults" + self,
        detours,
        links().stream().filter(link -> link.from() == worker).map(Link::proxy).toList(),
        links().stream().filter(link -> link.to() == worker).map(Link::proxy).toList());
  }

  /**
   * New members start first and old ones leave last, as in a rolling update. So after one step each
   * list has a majority of its own, with every link up.
   */
  private Fault.Repair changeList(Scene scene) throws InterruptedException {
    Stage stage = scene.stage();
    List<WorkerProcess> before = members(scene);
    size = size == SMALL ? LARGE : SMALL;
    for (int member = before.size(); member < size; member++) {
      stage.add(seatOf(member));
    }
    List<Integer> order = new ArrayList<>(IntStream.range(0, SMALL).boxed().toList());
    Collections.shuffle(order, scene.dice());
    for (int member : order) {
      before.get(member).shutDown();
      before.get(member).start(seatOf(member));
      Locks.NAMES.stream()
          .filter(lock -> !lock.equals(scene.pinned().lock()))
          .forEach(free -> scene.withhold(free, CHANGE_WAIT));
      Thread.sleep(stage.leases(STEP_LEASES).toMillis());
    }
    for (int member = size; member < before.size(); member++) {
      stage.remove(before.get(member));
    }
    return Fault.Repair.NONE;
  }

  private Fault.Repair cutPair(Scene scene) {
    int one = scene.dice().nextInt(size);
    List<Integer> pair = List.of(one, (one + 1 + scene.dice().nextInt(size - 1)) % size);
    return cut(
        links().stream()
            .filter(link -> pair.contains(link.from()) && pair.contains(link.to()))
            .toList());
  }

  private static Fault.Repair cut(List<Link> links) {
    Faults all = Faults.all(links.stream().map(Link::proxy).toList());
    all.cut();
    return all::heal;
  }

  private static Fault.Repair killMembers(Scene scene) throws InterruptedException {
    List<WorkerProcess> members = members(scene);
    for (WorkerProcess member : members) {
      member.kill();
    }
    return () -> {
      for (WorkerProcess member : members) {
        member.start();
      }
    };
  }

  private static List<WorkerProcess> members(Scene scene) {
    return scene.stage().workers().stream().skip(1).toList();
  }

  private static String address(int port) {
    return LoopbackPorts.LOOPBACK + ":" + port;
  }
}
