package io.dmutex.redis.internal.driver.jedis;

import io.dmutex.redis.internal.driver.Command;
import io.dmutex.redis.internal.driver.Connection;
import io.dmutex.redis.internal.driver.RedisFailure;
import io.dmutex.redis.internal.driver.Result;
import java.io.Closeable;
import java.io.IOException;
import java.net.Socket;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import redis.clients.jedis.exceptions.JedisDataException;

/**
 * One Jedis connection with a thread that writes and a thread that reads. Commands need not wait
 * for earlier replies, and a closed socket is noticed at once. A command whose write cannot block
 * goes out on the sender's own thread, which saves waking another.
 */
final class JedisPipe implements Connection {
  /** So much fits into any socket's buffer, where writing it cannot block. */
  private static final int BUFFERED_BYTES = 4096;

  private static final int FRAME_BYTES = 16;

  private record Request(Command command, long bytes, CompletableFuture<Result> result) {}

  private final Closeable closer;
  private final Wire wire;
  private final Consumer<byte[]> onMessage;
  private final Runnable onClosed;
  private final BlockingQueue<Request> unwritten = new LinkedBlockingQueue<>();
  private final Queue<Request> unanswered = new ConcurrentLinkedQueue<>();
  private final AtomicLong unansweredBytes = new AtomicLong();

  /** Counts the requests that the writing thread has yet to finish. */
  private final AtomicInteger writing = new AtomicInteger();

  /** Whether a request is listed as unanswered, but may not have been written whole. */
  private boolean torn;

  private final Thread writer;
  private final Thread reader;
  private final CompletableFuture<RedisFailure> ended = new CompletableFuture<>();

  /**
   * Takes over a connected socket.
   *
   * @param closer closes it without blocking
   */
  JedisPipe(
      Socket socket,
      Closeable closer,
      ThreadFactory threads,
      Consumer<byte[]> onMessage,
      Runnable onClosed) {
    this.closer = closer;
    this.onMessage = onMessage;
    this.onClosed = onClosed;
    wire = new Wire(socket);
    writer = threads.newThread(this::write);
    reader = threads.newThread(this::read);
  }

  void start() {
    wire.connect();
    writer.start();
    reader.start();
  }

  @Override
  public CompletableFuture<Result> send(Command command) {
    if (torn) {
      close(); // Or each later reply would be taken for the request before it.
    }
    Request request = new Request(command, sizeOf(command), new CompletableFuture<>());
    if (unansweredBytes.addAndGet(request.bytes()) <= BUFFERED_BYTES && writing.get() == 0) {
      writeAtOnce(request);
    } else {
      writing.incrementAndGet();
      unwritten.add(request);
    }
    failLeftoversIfEnded();
    return request.result();
  }

  @Override
  public void close() {
    writer.interrupt();
    try {
      closer.close();
    } catch (IOException e) {
      // It is unusable either way.
    }
  }

  private void write() {
    try {
      while (true) {
        encode(unwritten.take());
        if (unwritten.isEmpty()) {
          wire.push();
        }
        writing.decrementAndGet();
      }
    } catch (InterruptedException | RuntimeException e) {
      // The reader finds the socket closed or broken too, and knows better why.
      failLeftoversIfEnded();
    }
  }

  private void writeAtOnce(Request request) {
    torn = true;
    try {
      encode(request);
      wire.push();
      torn = false;
    } catch (RuntimeException e) {
      // The reader finds that out too.
    }
  }

  private void encode(Request request) {
    unanswered.add(request);
    wire.sendCommand(JedisCalls.name(request.command()), JedisCalls.arguments(request.command()));
  }

  private static long sizeOf(Command command) {
    long bytes = 2 * FRAME_BYTES;
    for (byte[] argument : command.arguments()) {
      bytes += FRAME_BYTES + argument.length;
    }
    return bytes;
  }

  private void read() {
    try {
      while (true) {
        Result result = nextReply();
        List<?> values = result.values();
        if (values.size() == 3
            && values.get(2) instanceof byte[] message
            && Result.text(values.get(0)).equals("message")) {
          onMessage.accept(message);
        } else if (unanswered.isEmpty()) {
          result.requireSuccess(); // A server that turns a client away says so unasked.
        } else {
          Request request = unanswered.remove();
          unansweredBytes.addAndGet(-request.bytes());
          request.result().complete(result);
        }
      }
    } catch (RuntimeException e) {
      ended.complete(JedisCalls.failure(e));
      close();
      failLeftoversIfEnded();
      onClosed.run();
    }
  }

  private Result nextReply() {
    try {
      return JedisCalls.result(wire.getUnflushedObject());
    } catch (JedisDataException e) {
      return Result.failed(JedisCalls.failure(e));
    }
  }

  private void failLeftoversIfEnded() {
    if (!ended.isDone()) {
      return;
    }
    for (Queue<Request> queue : List.of(unanswered, unwritten)) {
      for (Request request = queue.poll(); request != null; request = queue.poll()) {
        request.result().complete(Result.failed(ended.join()));
      }
    }
  }

  /** Tied to one socket, so that Jedis cannot reconnect without logging in. */
  private static final class Wire extends redis.clients.jedis.Connection {
    Wire(Socket socket) {
      super(() -> socket);
    }

    void push() {
      flush();
    }
  }
}
