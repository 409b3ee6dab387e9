package io.dmutex.testkit.server;

import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives a running {@link RedisServer}, {@link ZooKeeperServer} or {@link PostgresServer} to any
 * test, constructor or lifecycle method with a parameter of that type. Add
 * {@code @ExtendWith(ServerExtension.class)} to the class. One server of each kind starts on first
 * use and serves the whole run, unless the parameter is {@link Dedicated}. A server that cannot
 * start fails the test.
 */
public final class ServerExtension implements ParameterResolver {
  private static final Namespace SERVERS = Namespace.create(ServerExtension.class);
  private static final Map<Class<?>, Supplier<TestServer>> STARTERS =
      Map.of(
          RedisServer.class, RedisServer::start,
          ZooKeeperServer.class, ZooKeeperServer::start,
          PostgresServer.class, PostgresServer::start);

  /** JUnit closes the first interface from 5.13 on, and the second before that. */
  @SuppressWarnings("deprecation")
  private record Owned(TestServer server)
      implements AutoCloseable, ExtensionContext.Store.CloseableResource {
    @Override
    public void close() {
      server.close();
    }
  }

  /** Called by JUnit. */
  public ServerExtension() {}

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    Class<?> type = parameter.getParameter().getType();
    return STARTERS.containsKey(type);
  }

  @Override
  public TestServer resolveParameter(ParameterContext parameter, ExtensionContext context) {
    Class<?> type = parameter.getParameter().getType();
    if (parameter.isAnnotated(Dedicated.class)) {
      TestServer server = start(type);
      context.getStore(SERVERS).put(server, new Owned(server));
      return server;
    }
    TestServer shared = shared(type, context.getRoot().getStore(SERVERS));
    synchronized (shared) {
      if (!shared.isRunning()) {
        shared.restart(); // One test that left it stopped must not fail all that follow.
      }
    }
    return shared;
  }

  private static synchronized TestServer shared(Class<?> type, ExtensionContext.Store store) {
    Owned owned = store.get(type, Owned.class);
    if (owned == null) {
      owned = new Owned(start(type));
      store.put(type, owned);
    }
    return owned.server();
  }

  private static TestServer start(Class<?> type) {
    return Objects.requireNonNull(STARTERS.get(type)).get();
  }
}
