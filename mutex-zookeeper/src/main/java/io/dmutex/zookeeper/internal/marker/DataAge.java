package io.dmutex.zookeeper.internal.marker;

import io.dmutex.zookeeper.internal.format.Layout;
import io.dmutex.zookeeper.internal.format.Marker;
import io.dmutex.zookeeper.internal.session.Pipeline;
import io.dmutex.zookeeper.internal.session.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import org.apache.zookeeper.data.Stat;

/**
 * Finds out how old the data is where a root has no marker. No node survives an empty restart, so
 * the last one was before any node's creation. It looks at the top nodes and those down to the
 * root.
 */
final class DataAge {
  /** Whoever started the store says with this node that it has never held anything else. */
  private static final String DECLARED_NEW = "/dmutex%new";

  private static final int MAX_TOP_NODES = 100;

  private DataAge() {}

  /** Gives the earliest time found, by the server's clock, or else {@link Marker#NOW}. */
  static void find(Layout layout, Pipeline pipeline, LongConsumer then) {
    List<String> paths = new ArrayList<>(layout.pathsDownToRoot());
    paths.addAll(List.of("/", DECLARED_NEW));
    pipeline.stat(
        "/",
        top -> {
          if (!top.ok() || top.value().getNumChildren() > MAX_TOP_NODES) {
            findOldest(paths, pipeline, then);
            return;
          }
          pipeline.children(
              "/",
              names -> {
                if (names.ok()) {
                  names.value().forEach(name -> paths.add("/" + name));
                }
                findOldest(paths, pipeline, then);
              });
        });
  }

  private static void findOldest(List<String> paths, Pipeline pipeline, LongConsumer then) {
    List<Long> times = new ArrayList<>();
    for (String path : paths) {
      pipeline.stat(
          path,
          reply -> {
            times.add(timeOf(path, reply));
            if (times.size() == paths.size()) {
              then.accept(
                  times.stream()
                      .filter(it -> it != Marker.NOW)
                      .min(Long::compare)
                      .orElse(Marker.NOW));
            }
          });
    }
  }

  private static long timeOf(String path, Reply<Stat> reply) {
    // The nodes that a server starts with have no creation time.
    if (!reply.ok() || reply.value().getCtime() <= 0) {
      return Marker.NOW;
    }
    return path.equals(DECLARED_NEW) ? 0 : reply.value().getCtime();
  }
}
