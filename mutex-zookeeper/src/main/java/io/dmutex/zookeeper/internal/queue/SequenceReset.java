package io.dmutex.zookeeper.internal.queue;

import io.dmutex.MutexUnavailableException;
import io.dmutex.zookeeper.internal.session.Pipeline;
import io.dmutex.zookeeper.internal.session.Reply;
import java.util.List;
import org.apache.zookeeper.data.ACL;
import org.apache.zookeeper.data.Stat;

/**
 * Starts a lock's sequence numbers again when they near their limit. They are the parent's count of
 * creates, so nobody joins until the queue has drained and the parent has been deleted.
 */
final class SequenceReset {
  interface Listener {
    /** The parent is gone or new. */
    void done(Pipeline pipeline);

    /** Others still hold or await the lock. */
    void draining();

    /** The parent cannot be replaced. */
    void refused(Throwable why);
  }

  private final String lockPath;
  private final long exhaustedAt;
  private final List<ACL> ourAcl;
  private final Listener listener;

  /**
   * Begins after a node got too high a number.
   *
   * @param exhaustedAt that node's {@code czxid}
   * @param ourAcl that node's ACL, as the server stored it
   */
  SequenceReset(String lockPath, long exhaustedAt, List<ACL> ourAcl, Listener listener) {
    this.listener = listener;
    this.lockPath = lockPath;
    this.exhaustedAt = exhaustedAt;
    this.ourAcl = ourAcl;
  }

  void tryNow(Pipeline pipeline) {
    pipeline.stat(
        lockPath,
        stat -> {
          if (!stat.ok() || stat.value().getCzxid() > exhaustedAt) {
            listener.done(pipeline);
          } else if (stat.value().getNumChildren() > 0) {
            listener.draining();
          } else {
            pipeline.acl(lockPath, acl -> deleteIfPlain(stat.value(), acl, pipeline));
          }
        });
  }

  private void deleteIfPlain(Stat stat, Reply<List<ACL>> acl, Pipeline pipeline) {
    if (acl.missing()) {
      listener.done(pipeline);
    } else if (stat.getDataLength() > 0 || !ourAcl.equals(acl.valueIfOk())) {
      listener.refused(
          new MutexUnavailableException(
              lockPath
                  + " has used up its sequence numbers, and has data or an ACL that someone else"
                  + " set: delete it and create it again"));
    } else {
      pipeline.delete(
          lockPath,
          reply -> {
            switch (reply.code()) {
              case OK, NONODE -> listener.done(pipeline);
              case NOTEMPTY -> listener.draining();
              default ->
                  listener.refused(
                      reply.refusal("delete " + lockPath + ", whose sequence numbers are used up"));
            }
          });
    }
  }
}
