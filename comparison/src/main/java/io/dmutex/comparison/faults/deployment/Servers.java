package io.dmutex.comparison.faults.deployment;

import io.dmutex.comparison.faults.schedule.Fault;
import io.dmutex.comparison.faults.schedule.Scene;
import io.dmutex.comparison.faults.stage.Seat;
import io.dmutex.testkit.internal.Uris;
import io.dmutex.testkit.proxy.FaultProxy;
import io.dmutex.testkit.proxy.Faults;
import io.dmutex.testkit.server.Route;
import io.dmutex.testkit.server.TestServer;
import io.dmutex.testkit.server.Topology;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** What deployments of servers share: the workers' proxies, and the faults of any server. */
abstract class Servers<S extends TestServer> implements Deployment {
  static final List<String> THREE_WORKERS = List.of("", "", "");

  final List<S> servers;
  private final Runnable shutDown;
  private final List<Seat> seats = new ArrayList<>();

  /** There is a worker for each entry of the list, which has the options for its URI. */
  Servers(S server, List<String> workers) {
    servers = List.of(server);
    shutDown = server::close;
    for (String options : workers) {
      FaultProxy proxy = server.newProxy();
      addSeat(server.uri(proxy), options, List.of(proxy));
    }
  }

  Servers(Topology<S> topology, List<String> workers) {
    servers = topology.servers();
    shutDown = topology::close;
    for (String options : workers) {
      Route route = topology.newRoute();
      addSeat(route.uri(), options, route.proxies());
    }
  }

  @Override
  public List<Seat> seats() {
    return List.copyOf(seats);
  }

  @Override
  public final void close() {
    seats.forEach(seat -> seat.links().forEach(FaultProxy::close));
    shutDown.run();
  }

  static List<Fault> concat(List<Fault> some, List<Fault> more) {
    return Stream.concat(some.stream(), more.stream()).toList();
  }

  /** The server comes back with its data. */
  final Fault kill(String whom, Function<Scene, S> choice) {
    return Fault.ofServer(
        "kill " + whom,
        scene -> {
          S server = choice.apply(scene);
          server.kill();
          return server::restart;
        });
  }

  final Fault freeze(String whom, Function<Scene, S> choice) {
    return Fault.ofServer(
        "freeze " + whom,
        scene -> {
          S server = choice.apply(scene);
          server.freeze();
          return server::resume;
        });
  }

  final Fault cutFromWorkers(String whom, Function<Scene, S> choice) {
    return Fault.ofServer(
        "cut " + whom + " off from the workers",
        scene -> {
          int index = servers.indexOf(choice.apply(scene));
          Faults links =
              Faults.all(seats.stream().map(seat -> seat.outgoing().get(index)).toList());
          links.cut();
          return links::heal;
        });
  }

  /** They come back with their data. */
  final Fault killAll() {
    return Fault.ofServer(
        "kill every server",
        scene -> {
          servers.forEach(TestServer::kill);
          return () -> servers.forEach(TestServer::restart);
        });
  }

  private void addSeat(String uri, String options, List<FaultProxy> links) {
    seats.add(Seat.of(Uris.with(uri, options), links));
  }
}
