package io.dmutex.testkit.proxy;

import io.dmutex.testkit.internal.LoopbackPorts;
import java.net.InetSocketAddress;

/** Finds loopback ports on which a server can stop and start again. */
public final class Ports {
  /** The address that everything in the testkit listens on. */
  public static final String LOOPBACK = LoopbackPorts.LOOPBACK;

  private Ports() {}

  /** Returns a port that is free now, and that no JVM with this testkit was given lately. */
  public static int free() {
    return LoopbackPorts.free();
  }

  /** Returns the socket address of a port on {@link #LOOPBACK}. */
  public static InetSocketAddress loopback(int port) {
    return LoopbackPorts.loopback(port);
  }
}
