package io.dmutex.redis.internal.driver.jedis;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.redis.internal.config.Endpoint;
import io.dmutex.redis.internal.config.Login;
import io.dmutex.redis.internal.config.Pace;
import io.dmutex.redis.internal.config.Tls;
import io.dmutex.redis.internal.driver.Command;
import io.dmutex.redis.internal.driver.Connection;
import io.dmutex.redis.internal.driver.Driver;
import io.dmutex.redis.internal.driver.Line;
import io.dmutex.redis.internal.driver.Results;
import io.dmutex.spi.Address;
import io.dmutex.spi.DaemonThreads;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.util.IOUtils;
import redis.clients.jedis.util.JedisClusterCRC16;

/**
 * Bare Jedis connections on sockets of our own. Jedis's pools and factories differ from one major
 * version to the next, and cannot abandon a connection that is still being opened.
 */
public final class OwnedJedis implements Driver {
  private final @Nullable Tls tls;
  private final Pace pace;
  private final ThreadFactory threads;
  private final Set<Socket> opening = ConcurrentHashMap.newKeySet();

  private OwnedJedis(@Nullable Tls tls, Pace pace, DaemonThreads threads) {
    this.tls = tls;
    this.pace = pace;
    this.threads = threads.factory("jedis");
  }

  /** Creates a driver, without connecting. */
  public static Driver create(@Nullable Tls tls, Pace pace, DaemonThreads threads) {
    return new OwnedJedis(tls, pace, threads);
  }

  @Override
  public Connection connect(Endpoint endpoint, Runnable onClosed) {
    return open(endpoint.address(), loginCommands(endpoint.login()), message -> {}, onClosed);
  }

  @Override
  public Line subscribe(
      Endpoint endpoint, byte[] channel, Consumer<byte[]> onMessage, Runnable onClosed) {
    List<Command> setUp = loginCommands(endpoint.login());
    setUp.add(new Command("SUBSCRIBE", List.of(channel), -1));
    return open(endpoint.address(), setUp, onMessage, onClosed);
  }

  @Override
  public int slotOf(byte[] key) {
    return JedisClusterCRC16.getSlot(key);
  }

  @Override
  public void close() {
    opening.forEach(IOUtils::closeQuietly);
  }

  private JedisPipe open(
      Address address, List<Command> setUp, Consumer<byte[]> onMessage, Runnable onClosed) {
    Socket plain = new Socket();
    opening.add(plain);
    try {
      int timeout = (int) NANOSECONDS.toMillis(pace.connectTimeout());
      plain.setTcpNoDelay(true);
      plain.setKeepAlive(true);
      plain.connect(new InetSocketAddress(address.host(), address.port()), timeout);
      Socket socket = tls == null ? plain : secure(plain, address, tls, timeout);
      JedisPipe pipe = new JedisPipe(socket, plain, threads, onMessage, onClosed);
      pipe.start();
      for (Command command : setUp) {
        Results.await(pipe.send(command), pace.connectTimeout()).requireSuccess();
      }
      return pipe;
    } catch (IOException | GeneralSecurityException | RuntimeException e) {
      IOUtils.closeQuietly(plain);
      throw JedisCalls.failure(e);
    } finally {
      opening.remove(plain);
    }
  }

  private static Socket secure(Socket plain, Address address, Tls tls, int timeout)
      throws IOException, GeneralSecurityException {
    SSLSocket socket =
        (SSLSocket)
            tls.context()
                .getSocketFactory()
                .createSocket(plain, address.host(), address.port(), /* autoClose= */ true);
    SSLParameters parameters = socket.getSSLParameters();
    parameters.setEndpointIdentificationAlgorithm(tls.verifyHostname() ? "HTTPS" : "");
    socket.setSSLParameters(parameters);
    socket.setSoTimeout(timeout);
    socket.startHandshake();
    socket.setSoTimeout(0);
    return socket;
  }

  private static List<Command> loginCommands(Login login) {
    List<Command> commands = new ArrayList<>();
    if (login.user() != null) {
      commands.add(
          Command.of("AUTH", login.user(), Objects.requireNonNullElse(login.password(), "")));
    } else if (login.password() != null) {
      commands.add(Command.of("AUTH", login.password()));
    }
    if (login.database() != 0) {
      commands.add(Command.of("SELECT", Integer.toString(login.database())));
    }
    return commands;
  }
}
