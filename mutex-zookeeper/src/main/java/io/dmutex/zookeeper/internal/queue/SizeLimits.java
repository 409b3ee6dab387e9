package io.dmutex.zookeeper.internal.queue;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.MutexUnavailableException;
import io.dmutex.spi.LockRequest;
import io.dmutex.zookeeper.internal.connection.CuratorClient;
import io.dmutex.zookeeper.internal.format.NodeName;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Keeps sessions and queues within the 1 MiB that ZooKeeper allows a packet. */
final class SizeLimits {
  /** A queue may grow to this. Attempts on their way can overshoot it until they are refused. */
  static final int MAX_QUEUE_LENGTH = 12_000;

  /** A session ends in one transaction that lists its nodes, and the server does not check it. */
  private static final int MAX_SESSION_BYTES = 1_000_000;

  private static final int BYTES_BEFORE_A_PATH = 4;

  /** Lock clients that borrow the same Curator client share its session. */
  private static final Map<Object, AtomicInteger> BYTES_BY_CLIENT = new WeakHashMap<>();

  private final AtomicInteger sessionBytes;
  private final int chrootBytes;

  SizeLimits(CuratorClient client) {
    synchronized (BYTES_BY_CLIENT) {
      sessionBytes =
          BYTES_BY_CLIENT.computeIfAbsent(client.sessionOwner(), unused -> new AtomicInteger());
    }
    chrootBytes = client.chroot().getBytes(UTF_8).length;
  }

  /** Says that a queue is too long to join or to list. */
  static MutexUnavailableException queueTooLong(String lockPath, int length) {
    return new MutexUnavailableException(
        "the queue at %s has %d nodes, and the limit is %d: ZooKeeper cannot list much more"
            .formatted(lockPath, length, MAX_QUEUE_LENGTH));
  }

  static MutexUnavailableException tooManyMinHolds(String lockPath) {
    return new MutexUnavailableException(
        "%s has reached the limit of %d minimum holds: ZooKeeper cannot list much more"
            .formatted(lockPath, MAX_QUEUE_LENGTH));
  }

  static MutexUnavailableException sessionFull() {
    return new MutexUnavailableException(
        "this client holds and awaits too many locks: the paths of its nodes have reached the limit"
            + " of 1 MB, and a larger session can stop the ensemble when it ends. Use more clients"
            + " or shorter names");
  }

  /** Takes room for one node, if the session has it. */
  boolean reserve(String lockPath, LockRequest request) {
    int bytes = bytesOf(lockPath, request);
    int before = sessionBytes.getAndUpdate(n -> n + bytes > MAX_SESSION_BYTES ? n : n + bytes);
    return before + bytes <= MAX_SESSION_BYTES;
  }

  void release(String lockPath, LockRequest request) {
    sessionBytes.addAndGet(-bytesOf(lockPath, request));
  }

  private int bytesOf(String lockPath, LockRequest request) {
    String path = lockPath + "/" + NodeName.prefixFor(request);
    return BYTES_BEFORE_A_PATH
        + chrootBytes
        + path.getBytes(UTF_8).length
        + NodeName.SEQUENCE_LENGTH;
  }
}
