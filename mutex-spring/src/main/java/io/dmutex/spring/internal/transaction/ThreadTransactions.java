package io.dmutex.spring.internal.transaction;

import static org.springframework.transaction.support.TransactionSynchronizationManager.getResourceMap;
import static org.springframework.transaction.support.TransactionSynchronizationManager.getSynchronizations;
import static org.springframework.transaction.support.TransactionSynchronizationManager.isActualTransactionActive;
import static org.springframework.transaction.support.TransactionSynchronizationManager.isSynchronizationActive;
import static org.springframework.transaction.support.TransactionSynchronizationManager.registerSynchronization;

import io.dmutex.Hold;
import io.dmutex.MutexLostException;
import io.dmutex.spring.internal.hold.HoldScope;
import io.dmutex.spring.internal.hold.ThreadHolds;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.util.ClassUtils;

/**
 * The transactions that are open on this thread, the outermost first.
 *
 * <p>Spring's synchronizations show only the innermost transaction, and none whose manager has them
 * turned off. So {@link TransactionListeners} report each beginning and end. Where synchronizations
 * work they are used as well: only they tell of a suspension, and of a manager that is no bean.
 */
public final class ThreadTransactions {
  private static final Logger LOG = LoggerFactory.getLogger(ThreadTransactions.class);
  private static final ThreadLocal<List<Entry>> OPEN = ThreadLocal.withInitial(ArrayList::new);

  private static final boolean CAN_FENCE =
      Stream.of("io.dmutex.postgres.PostgresFence", "org.springframework.jdbc.core.JdbcTemplate")
          .allMatch(type -> ClassUtils.isPresent(type, ThreadTransactions.class.getClassLoader()));

  private ThreadTransactions() {}

  /** Returns the scope for a call that wants these names, or null outside any transaction. */
  public static @Nullable HoldScope scopeFor(List<String> names) {
    // A listener of the application's that throws can keep ours from hearing of a rollback.
    OPEN.get().stream().filter(Entry::isCompleted).toList().forEach(entry -> entry.close(false));
    if (isSynchronizationActive()
        && isActualTransactionActive()
        && getSynchronizations().stream().noneMatch(Entry.class::isInstance)) {
      registerSynchronization(new CheckBeforeCommit(open(new Object(), null)));
    }
    return OpenTransaction.scopeFor(names, OPEN.get(), ThreadTransactions::isActive);
  }

  static void begun(Object manager, TransactionExecution execution) {
    open(manager, execution);
  }

  private static Entry open(Object manager, @Nullable TransactionExecution execution) {
    Entry entry = new Entry(manager, execution);
    ThreadHolds.all().forEach(hold -> entry.keep(hold.scope()));
    OPEN.get().add(entry);
    if (isSynchronizationActive()) {
      registerSynchronization(entry);
    }
    return entry;
  }

  static void beforeCommit(TransactionExecution execution) {
    find(execution).ifPresent(Entry::checkAndFence);
  }

  static void ended(TransactionExecution execution, boolean committed) {
    find(execution).ifPresent(entry -> entry.close(committed));
  }

  private static Optional<Entry> find(TransactionExecution execution) {
    return OPEN.get().stream().filter(entry -> execution.equals(entry.execution)).findFirst();
  }

  /**
   * A later transaction of the same manager ({@code REQUIRES_NEW}) sets a transaction aside, and so
   * does a suspension that no transaction follows ({@code NOT_SUPPORTED}). Another manager suspends
   * only its synchronizations: its connection stays bound to the thread.
   */
  private static boolean isActive(Entry entry) {
    List<Entry> open = OPEN.get();
    List<Entry> later = open.subList(open.indexOf(entry) + 1, open.size());
    return later.isEmpty()
        ? !entry.suspended
        : later.stream().noneMatch(other -> other.manager.equals(entry.manager));
  }

  /** Stands in for the listener that a manager lacks. Unlike an entry, it runs late. */
  private record CheckBeforeCommit(Entry transaction) implements TransactionSynchronization {
    @Override
    public void beforeCommit(boolean readOnly) {
      transaction.checkAndFence();
    }
  }

  private static final class Entry extends OpenTransaction implements TransactionSynchronization {
    final Object manager;

    /** Null if no listener saw the transaction begin. */
    final @Nullable TransactionExecution execution;

    /** What was bound to the thread as it began, and was no outer transaction's. */
    final List<Object> resources;

    boolean suspended;

    Entry(Object manager, @Nullable TransactionExecution execution) {
      super(/* isReactive= */ false);
      this.manager = manager;
      this.execution = execution;
      this.resources = CAN_FENCE ? boundExceptByOthers() : List.of();
    }

    /** The last step before the commit. Only the fence covers a pause that comes after it. */
    void checkAndFence() {
      ensureValid();
      List<Hold> holds = scopes().stream().flatMap(scope -> scope.holds().stream()).toList();
      if (CAN_FENCE && !holds.isEmpty()) {
        CommitFence.raise(boundExceptByOthers(), holds);
      }
    }

    /** An outer transaction of another manager keeps its connection bound, and commits later. */
    private List<Object> boundExceptByOthers() {
      Set<Object> bound = Collections.newSetFromMap(new IdentityHashMap<>());
      bound.addAll(getResourceMap().values());
      OPEN.get().stream()
          .filter(other -> !other.equals(this))
          .forEach(other -> other.resources.forEach(bound::remove));
      return List.copyOf(bound);
    }

    @Override
    public void suspend() {
      suspended = true;
    }

    @Override
    public void resume() {
      suspended = false;
    }

    @Override
    public void afterCompletion(int status) {
      close(status == STATUS_COMMITTED);
    }

    /** First, since the synchronizations that run after the commit may want the same locks. */
    @Override
    public int getOrder() {
      return HIGHEST_PRECEDENCE;
    }

    boolean isCompleted() {
      return execution != null && execution.isCompleted();
    }

    void close(boolean committed) {
      OPEN.get().remove(this);
      for (Hold hold : end()) {
        try {
          hold.close();
        } catch (MutexLostException loss) {
          if (committed) {
            LOG.warn("A lock was lost while its transaction committed", loss);
          }
        }
      }
    }
  }
}
