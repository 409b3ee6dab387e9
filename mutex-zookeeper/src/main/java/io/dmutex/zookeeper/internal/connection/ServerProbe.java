package io.dmutex.zookeeper.internal.connection;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.Proxy;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks a server for its status with {@code srvr}, the one command that is allowed by default. */
final class ServerProbe {
  private static final Logger LOG = LoggerFactory.getLogger(ServerProbe.class);
  private static final int TIMEOUT_MILLIS = 2_000;
  private static final int ANSWER_BYTES = 1_024;
  private static final String NOT_SERVING = "This ZooKeeper instance is not currently";
  private static final Pattern VERSION =
      Pattern.compile("^Zookeeper version: ([0-9]{1,3}(\\.[0-9]{1,3}){2})");

  private final Optional<Tls> tls;
  private final Set<Socket> open = ConcurrentHashMap.newKeySet();

  ServerProbe(Optional<Tls> tls) {
    this.tls = tls;
  }

  /** Words a failure of {@link #requireServing} to follow the server's address. */
  String describe(IOException failure) {
    if (failure instanceof UnknownHostException) {
      return "has a host name that does not resolve";
    } else if (failure instanceof SocketTimeoutException) {
      return "does not answer; check that this is ZooKeeper's client port"
          + (tls.isPresent() ? " for TLS" : ", and whether it needs tls=true");
    } else if (failure instanceof SSLException) {
      return "failed the TLS handshake (" + failure.getMessage() + ")";
    } else if (failure instanceof ProtocolException) {
      return String.valueOf(failure.getMessage());
    }
    return "cannot be reached (" + failure.getMessage() + ")";
  }

  void requireServing(InetSocketAddress address) throws IOException {
    String answer = ask(address);
    if (answer.equals(NOT_SERVING)) {
      throw new ProtocolException("is not serving: it is starting, or has no quorum");
    }
    if (answer.contains("Mode: read-only")) {
      throw new ProtocolException("is read-only: it has lost touch with its quorum");
    }
    if (!answer.startsWith("Zookeeper version") && !answer.startsWith("srvr is not executed")) {
      throw new ProtocolException(
          "accepts connections but does not answer as ZooKeeper; check the port, and whether it"
              + (tls.isPresent() ? " needs a client certificate" : " needs tls=true"));
    }
  }

  /** Asks less than {@link #requireServing}, of a server that we cannot talk to. */
  void requireListening(InetSocketAddress address) throws IOException {
    try (Socket socket = new Socket(Proxy.NO_PROXY)) {
      socket.connect(address, TIMEOUT_MILLIS);
    }
  }

  Optional<String> version(InetSocketAddress address) {
    try {
      return VERSION.matcher(ask(address)).results().map(found -> found.group(1)).findFirst();
    } catch (IOException e) {
      LOG.debug("Could not ask for the server's version", e);
      return Optional.empty();
    }
  }

  /** Ends a probe that is under way. */
  void close() {
    for (Socket socket : open) {
      try {
        socket.close();
      } catch (IOException e) {
        LOG.debug("Could not close a probe's socket", e);
      }
    }
  }

  private String ask(InetSocketAddress address) throws IOException {
    Socket plain = new Socket(Proxy.NO_PROXY);
    open.add(plain);
    try (plain) {
      plain.connect(address, TIMEOUT_MILLIS);
      plain.setSoTimeout(TIMEOUT_MILLIS);
      try (Socket socket = tls.isPresent() ? tls.get().secure(plain, address) : plain) {
        socket.getOutputStream().write("srvr".getBytes(US_ASCII));
        return readAnswer(socket.getInputStream());
      } catch (SocketException hungUp) {
        return "";
      }
    } finally {
      open.remove(plain);
    }
  }

  /** A server that is starting may say so and then fail to hang up. */
  private static String readAnswer(InputStream in) throws IOException {
    String start = new String(in.readNBytes(NOT_SERVING.length()), US_ASCII);
    return start.equals(NOT_SERVING)
        ? start
        : start + new String(in.readNBytes(ANSWER_BYTES), US_ASCII);
  }
}
