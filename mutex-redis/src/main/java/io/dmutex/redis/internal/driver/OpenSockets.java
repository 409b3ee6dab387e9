package io.dmutex.redis.internal.driver;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** What a driver has open, or is opening. Once this is closed, so is whatever is added. */
public final class OpenSockets implements Closer {
  private final Set<Closer> open = ConcurrentHashMap.newKeySet();
  private volatile boolean closed;

  /** Creates an empty set. */
  public OpenSockets() {}

  /** Has one closed with the rest, unless it is removed first. */
  public void add(Closer socket) {
    open.add(socket);
    if (closed) {
      close();
    }
  }

  /** Forgets one. */
  public void remove(Closer socket) {
    open.remove(socket);
  }

  /** Tells whether {@link #close} has been called. */
  public boolean isClosed() {
    return closed;
  }

  @Override
  public void close() {
    closed = true;
    for (Closer socket : List.copyOf(open)) {
      if (open.remove(socket)) {
        socket.close();
      }
    }
  }
}
