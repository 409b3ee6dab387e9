package io.dmutex.redis;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.dmutex.testkit.server.RedisServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.util.RedisInputStream;

/**
 * Stands before real servers, and applies a rule of some proxy or hosted service. It sends a script
 * to the shard of its first key without looking at the others, and refuses to subscribe.
 */
final class MockProxy implements AutoCloseable {
  /** As a reply: close the connection. */
  static final Object HANG_UP = new Object();

  interface Rule {
    /** Returns a reply: bytes, text, a number, a list, an {@link #error} or {@link #HANG_UP}. */
    Object answer(List<String> command, Supplier<Object> passOn);
  }

  private final List<RedisServer> shards;
  private final Rule rule;
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final AtomicInteger dials = new AtomicInteger();

  MockProxy(List<RedisServer> shards, Rule rule) throws IOException {
    this.shards = shards;
    this.rule = rule;
    threads.submit(
        () -> {
          while (true) {
            Socket client = listener.accept();
            dials.incrementAndGet();
            threads.submit(() -> serve(client));
          }
        });
  }

  static Object error(String words) {
    return new JedisDataException(words);
  }

  static boolean isScript(List<String> command) {
    return command.get(0).startsWith("EVAL");
  }

  int port() {
    return listener.getLocalPort();
  }

  String uri(String scheme) {
    return scheme + "://127.0.0.1:" + port() + "?timeout=30s";
  }

  int dials() {
    return dials.get();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }

  /** Ends with an exception when the client hangs up. */
  private Void serve(Socket client) throws IOException {
    List<Jedis> upstream = shards.stream().map(s -> new Jedis(s.host(), s.port(), 30_000)).toList();
    try (client) {
      RedisInputStream in = new RedisInputStream(client.getInputStream());
      while (true) {
        List<String> command = new ArrayList<>();
        ((List<?>) Protocol.read(in)).forEach(word -> command.add(text((byte[]) word)));
        Object answer = rule.answer(command, () -> passOn(command, upstream));
        if (HANG_UP.equals(answer)) {
          return null;
        }
        StringBuilder reply = new StringBuilder();
        encode(answer, reply);
        client.getOutputStream().write(bytes(reply.toString()));
      }
    } finally {
      upstream.forEach(Jedis::close);
    }
  }

  private static Object passOn(List<String> command, List<Jedis> upstream) {
    if (command.get(0).equals("SUBSCRIBE")) {
      return error("ERR unsupported command");
    }
    int hash = isScript(command) ? command.get(3).hashCode() : 0;
    byte[][] arguments = command.stream().skip(1).map(MockProxy::bytes).toArray(byte[][]::new);
    try {
      return upstream
          .get(Math.floorMod(hash, upstream.size()))
          .sendCommand(() -> bytes(command.get(0)), arguments);
    } catch (JedisDataException e) {
      return e;
    }
  }

  private static void encode(Object value, StringBuilder out) {
    if (value instanceof List<?> values) {
      out.append('*').append(values.size()).append("\r\n");
      values.forEach(element -> encode(element, out));
    } else if (value instanceof byte[] bytes) {
      encode(text(bytes), out);
    } else if (value instanceof String text) {
      out.append('$').append(text.length()).append("\r\n").append(text).append("\r\n");
    } else if (value instanceof Exception error) {
      out.append('-').append(error.getMessage()).append("\r\n");
    } else {
      out.append(':').append(value).append("\r\n");
    }
  }

  private static String text(byte[] bytes) {
    return new String(bytes, ISO_8859_1);
  }

  private static byte[] bytes(String text) {
    return text.getBytes(ISO_8859_1);
  }
}
