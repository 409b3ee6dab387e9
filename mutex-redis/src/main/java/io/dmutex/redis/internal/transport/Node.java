package io.dmutex.redis.internal.transport;

import io.dmutex.internal.lease.StoreFailure.Kind;
import io.dmutex.internal.lease.StoreRequest.Priority;
import io.dmutex.redis.internal.config.Endpoint;
import io.dmutex.redis.internal.driver.RedisFailure;
import java.util.List;
import java.util.function.BiConsumer;

/** One server that stores locks, with a queue for each priority. */
final class Node {
  private static final String CACHED =
      " (if the host name has just moved, the JVM keeps its old address for"
          + " networkaddress.cache.ttl)";

  private final boolean named;
  private final ServerConnection connection;

  /** WAIT holds up everything behind it, so it has a connection of its own. */
  private final ServerConnection waitConnection;

  private final BatchQueue urgent;
  private final BatchQueue routine;
  private final BatchQueue replicated;
  private final BiConsumer<Call, RedisFailure> onFailure;

  Node(
      ClientContext context,
      Endpoint endpoint,
      Markers.Entry markers,
      BiConsumer<Call, RedisFailure> onFailure) {
    this.onFailure = onFailure;
    named = endpoint.address().port() != 0 && !endpoint.address().isNumeric();
    connection = new ServerConnection(context, endpoint);
    waitConnection = new ServerConnection(context, endpoint);
    urgent = new BatchQueue(context, connection, markers, /* replicated= */ false, this::failed);
    routine = new BatchQueue(context, connection, markers, /* replicated= */ false, this::failed);
    replicated =
        new BatchQueue(context, waitConnection, markers, /* replicated= */ true, this::failed);
  }

  /** Connects ahead of the first call. */
  void warmUp() {
    connection.whenOpen(failure -> {});
  }

  void submit(Call call) {
    BatchQueue queue =
        switch (call.priority) {
          case URGENT -> urgent;
          case ROUTINE -> routine;
          case REPLICATED -> replicated;
        };
    queue.submit(call);
  }

  void close() {
    RedisFailure failure =
        RedisFailure.of(Kind.POSTPONED, connection.heading() + "it is no longer the primary");
    List.of(urgent, routine, replicated).forEach(queue -> queue.failWaiting(failure));
    connection.close();
    waitConnection.close();
  }

  private void failed(Call call, RedisFailure failure) {
    onFailure.accept(call, named && failure.is("READONLY") ? failure.between("", CACHED) : failure);
    // After a failover behind one host name, only a new connection finds the new primary.
    if (failure.is("READONLY") || failure.is("NOAUTH")) {
      (call.priority == Priority.REPLICATED ? waitConnection : connection).retire(failure);
    }
  }
}
