package io.dmutex.spring.internal.call;

import io.dmutex.Hold;
import io.dmutex.MutexLostException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.core.PriorityOrdered;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Ties holds to the transactions that live on a thread. Loaded only where spring-tx is. */
final class Transactions {
  private static final Logger LOG = LoggerFactory.getLogger(Transactions.class);

  private Transactions() {}

  /** Returns the custody of the transaction that this thread is in, if it is in one. */
  static @Nullable Custody callersCustody() {
    if (!TransactionSynchronizationManager.isSynchronizationActive()
        || !TransactionSynchronizationManager.isActualTransactionActive()) {
      return null;
    }
    for (var registered : TransactionSynchronizationManager.getSynchronizations()) {
      if (registered instanceof Keeper keeper) {
        return keeper.custody();
      }
    }
    Custody custody = Custody.forTransaction();
    TransactionSynchronizationManager.registerSynchronization(new Keeper(custody));
    TransactionSynchronizationManager.registerSynchronization(new Veto(custody::ensureValid));
    return custody;
  }

  /** Makes every transaction that begins under a hold check it before committing. */
  static final class BeginWatcher
      implements BeanPostProcessor, PriorityOrdered, TransactionExecutionListener {
    @Override
    public Object postProcessBeforeInitialization(Object bean, String name) {
      if (bean instanceof PlatformTransactionManager
          && bean instanceof ConfigurableTransactionManager manager) {
        manager.addListener(this);
      }
      return bean;
    }

    @Override
    public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
      List<HoldView> holds = ThreadHolds.all().toList();
      if (failure == null
          && !holds.isEmpty()
          && TransactionSynchronizationManager.isSynchronizationActive()) {
        TransactionSynchronizationManager.registerSynchronization(
            new Veto(() -> holds.forEach(Hold::ensureValid)));
      }
    }

    /** Checks again after the application's own listeners, which may be slow or take locks. */
    @Override
    public void beforeCommit(TransactionExecution transaction) {
      if (transaction.isNewTransaction()
          && TransactionSynchronizationManager.isSynchronizationActive()) {
        for (var registered : TransactionSynchronizationManager.getSynchronizations()) {
          if (registered instanceof Veto veto) {
            veto.check().run();
          }
        }
      }
    }

    @Override
    public int getOrder() {
      return LOWEST_PRECEDENCE;
    }
  }

  /** Works with any transaction manager, also one that takes no listeners. */
  private record Veto(Runnable check) implements TransactionSynchronization {
    @Override
    public void beforeCommit(boolean readOnly) {
      check.run();
    }
  }

  private record Keeper(Custody custody) implements TransactionSynchronization {
    @Override
    public void suspend() {
      SuspendedCustody.add(custody);
    }

    @Override
    public void resume() {
      SuspendedCustody.remove(custody);
    }

    @Override
    public void afterCompletion(int status) {
      for (Hold hold : custody.endTransaction()) {
        try {
          hold.close();
        } catch (MutexLostException loss) {
          if (status == STATUS_COMMITTED) {
            LOG.warn("A lock was lost while its transaction committed", loss);
          }
        }
      }
    }

    /** Listeners that run after the commit may want the same locks. */
    @Override
    public int getOrder() {
      return HIGHEST_PRECEDENCE;
    }
  }
}
