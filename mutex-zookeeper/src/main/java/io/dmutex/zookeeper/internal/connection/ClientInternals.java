package io.dmutex.zookeeper.internal.connection;

import java.io.IOException;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.apache.zookeeper.Version;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.client.HostProvider;
import org.apache.zookeeper.client.ZKClientConfig;

/**
 * Everything that relies on how the ZooKeeper client works inside, and not on what it documents. A
 * new version can change any of it, so {@code scripts/versions} tests each method on each one.
 */
public final class ClientInternals {
  private static final String SUPPLIER_PROPERTY = "zookeeper.ssl.context.supplier.class";
  private static final ThreadLocal<SSLContext> NEXT_CONTEXT = new ThreadLocal<>();

  private ClientInternals() {}

  /**
   * Makes the client reconnect without its random sleep of up to a second. Call it as the last step
   * of {@link HostProvider#next}, and only if the handle has been connected before. The client's
   * next step is then that sleep, which the interrupt ends, and which clears the interrupt.
   */
  static void skipReconnectSleep() {
    Thread.currentThread().interrupt();
  }

  /**
   * Closes the handle's connection and keeps its session, so that it dials again. The client does
   * that only for a new list of servers, and only if {@link HostProvider#updateServerList} returns
   * true. So the handle's provider must do so, and must ignore the list. It may block.
   */
  static void dropConnection(ZooKeeper handle, String anyServer) throws IOException {
    handle.updateServerList(anyServer);
    // The I/O thread notices the closed socket only when it has something to send.
    handle.sync("/", (code, path, context) -> {}, null);
  }

  /**
   * Returns the {@link HostProvider#size} that makes the client give up a dial after about this
   * long. It allows each dial the session timeout divided by that size, and asks for the size when
   * it is created and whenever it has connected.
   */
  static int sizeForDialTimeout(ZooKeeper handle, long millis) {
    return (int) Math.max(1, handle.getSessionTimeout() / millis);
  }

  /** Makes a handle give up its session as if a server had expired it. No server is told. */
  public static void expireSession(ZooKeeper handle) {
    handle.getTestable().injectSessionExpiration();
  }

  /**
   * Returns settings with which the client asks for a TLS context at each connection, unless it
   * {@link #ignoresSslContext}. It accepts no context, only the name of a class that supplies one.
   * But it reads that name and calls a new instance on the same thread, so the context can be
   * passed along in a thread-local.
   */
  static ZKClientConfig configWith(Supplier<SSLContext> context) {
    ZKClientConfig config =
        new ZKClientConfig() {
          @Override
          public String getProperty(String key) {
            if (key.equals(SUPPLIER_PROPERTY)) {
              NEXT_CONTEXT.set(context.get());
            }
            return super.getProperty(key);
          }
        };
    config.setProperty(ZKClientConfig.SECURE_CLIENT, "true");
    config.setProperty(ZKClientConfig.ZOOKEEPER_CLIENT_CNXN_SOCKET, "ClientCnxnSocketNetty");
    config.setProperty(SUPPLIER_PROPERTY, ContextSupplier.class.getName());
    // Up to 3.9.3, only this mode checks host names as the JDK does, in any context. Later versions
    // check them without it, and in it they refuse SASL's DIGEST-MD5.
    if (Version.getVersion().matches("3\\.([0-8]\\.\\d+|9\\.[0-3])(-.*)?")) {
      config.setProperty("zookeeper.fips-mode", "true");
    }
    return config;
  }

  /** Tells whether the client is one of 3.9.0 to 3.9.5, which never ask for a context. */
  static boolean ignoresSslContext() {
    return Version.getVersion().matches("3\\.9\\.[0-5](-.*)?");
  }

  /** The class that {@link #configWith} names to the client. */
  public static final class ContextSupplier implements Supplier<SSLContext> {
    /** For the ZooKeeper client. */
    public ContextSupplier() {}

    @Override
    public SSLContext get() {
      SSLContext context = NEXT_CONTEXT.get();
      NEXT_CONTEXT.remove();
      return context;
    }
  }
}
