package io.dmutex.zookeeper.internal.queue;

import io.dmutex.MutexUnavailableException;
import io.dmutex.zookeeper.internal.session.Reply;
import org.apache.zookeeper.data.Stat;

/** Curator's locks that may be on a lock's path but cannot share its queue. */
public final class CuratorRecipes {
  /** The child under which the semaphores, and the semaphore mutex, keep their holders. */
  public static final String SEMAPHORE_LEASES = "leases";

  private CuratorRecipes() {}

  /** Judges that child. It stays for a while after use; one that cannot be read may be in use. */
  public static boolean isSemaphoreInUse(Reply<Stat> leases) {
    return leases.ok() ? leases.value().getNumChildren() > 0 : !leases.missing();
  }

  static MutexUnavailableException semaphoreAt(String lockPath) {
    return conflict(lockPath, "InterProcessSemaphoreMutex or InterProcessSemaphoreV2");
  }

  static MutexUnavailableException readWriteLockAt(String lockPath) {
    return conflict(lockPath, "InterProcessReadWriteLock");
  }

  private static MutexUnavailableException conflict(String lockPath, String recipe) {
    return new MutexUnavailableException(
        ("%s is in use by Curator's %s, which cannot share a queue with a dmutex lock. Give the"
                + " dmutex lock another root or name, and take both through an InterProcessMultiLock")
            .formatted(lockPath, recipe));
  }
}
