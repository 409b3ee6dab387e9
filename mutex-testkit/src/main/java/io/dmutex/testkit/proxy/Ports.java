package io.dmutex.testkit.proxy;

import io.dmutex.testkit.internal.LoopbackPorts;
import java.net.InetSocketAddress;

/** Finds loopback ports on which a server can stop and start again. */
public final class Ports {
  /** The address that everything in the testkit listens on. */
  public static final String LOOPBACK = LoopbackPorts.LOOPBACK;

  private Ports() {}

  /** Returns a port that is free now and is not among the last 20,000 that this JVM was given. */
  public static int free() {
    return LoopbackPorts.free();
  }

  /** Returns the socket address of a port on {@link #LOOPBACK}. */
  public static InetSocketAddress loopback(int port) {
    return LoopbackPorts.loopback(port);
  }
}
