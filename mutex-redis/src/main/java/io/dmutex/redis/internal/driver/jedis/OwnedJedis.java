package io.dmutex.redis.internal.driver.jedis;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.internal.concurrent.DaemonThreads;
import io.dmutex.internal.config.Address;
import io.dmutex.internal.lease.Intervals;
import io.dmutex.redis.internal.config.Endpoint;
import io.dmutex.redis.internal.config.Login;
import io.dmutex.redis.internal.config.Tls;
import io.dmutex.redis.internal.driver.Closer;
import io.dmutex.redis.internal.driver.Command;
import io.dmutex.redis.internal.driver.Driver;
import io.dmutex.redis.internal.driver.KeepAlive;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.util.IOUtils;

/**
 * Bare Jedis connections on sockets of our own. Jedis's pools and factories differ from one major
 * version to the next, and cannot abandon a connection that is still being opened.
 */
public final class OwnedJedis extends JedisDriver {
  private final @Nullable Tls tls;

  private OwnedJedis(@Nullable Tls tls, Intervals intervals, DaemonThreads threads) {
    super(intervals, threads);
    this.tls = tls;
  }

  /** Creates a driver, without connecting. */
  public static Driver create(@Nullable Tls tls, Intervals intervals, DaemonThreads threads) {
    return new OwnedJedis(tls, intervals, threads);
  }

  @Override
  Dialed dial(Endpoint endpoint) throws IOException, GeneralSecurityException {
    Address address = endpoint.address();
    Socket plain = new Socket();
    Closer abandon = () -> IOUtils.closeQuietly(plain);
    sockets.add(abandon);
    try {
      int timeout = (int) NANOSECONDS.toMillis(intervals.connectTimeout());
      plain.setTcpNoDelay(true);
      KeepAlive.applyTo(plain);
      plain.connect(new InetSocketAddress(address.host(), address.port()), timeout);
      Socket socket = tls == null ? plain : secure(plain, endpoint, tls, timeout);
      return new Dialed(socket, plain, loginCommands(endpoint.login()));
    } catch (IOException | GeneralSecurityException | RuntimeException e) {
      IOUtils.closeQuietly(plain);
      throw e;
    } finally {
      sockets.remove(abandon);
    }
  }

  private static Socket secure(Socket plain, Endpoint endpoint, Tls tls, int timeout)
      throws IOException, GeneralSecurityException {
    SSLSocket socket =
        (SSLSocket)
            tls.context()
                .getSocketFactory()
                .createSocket(
                    plain, endpoint.certifiedName(), plain.getPort(), /* autoClose= */ true);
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
      commands.add(Command.of("AUTH", login.user(), login.currentPassword()));
    } else if (login.password() != null) {
      commands.add(Command.of("AUTH", login.currentPassword()));
    }
    if (login.database() != 0) {
      commands.add(Command.of("SELECT", Integer.toString(login.database())));
    }
    if (login.clientName() != null) {
      commands.add(Command.of("CLIENT", "SETNAME", login.clientName()));
    }
    return commands;
  }
}
