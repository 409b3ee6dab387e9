package io.dmutex.spring.internal.transaction;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.core.PriorityOrdered;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;

/** Has each blocking transaction manager report to {@link ThreadTransactions}. */
public final class TransactionListeners
    implements BeanPostProcessor, SmartInitializingSingleton, PriorityOrdered {
  private final BeanFactory beans;

  /** Serves the managers of that factory and of its parents. */
  public TransactionListeners(BeanFactory beans) {
    this.beans = beans;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    listenTo(bean);
    return bean;
  }

  /** Also finds the managers that no post-processor saw, or whose listeners have changed since. */
  @Override
  public void afterSingletonsInstantiated() {
    BeanFactory level = beans;
    while (level instanceof ConfigurableBeanFactory factory) {
      for (String name : factory.getSingletonNames()) {
        listenTo(factory.getSingleton(name));
      }
      level = factory.getParentBeanFactory();
    }
  }

  @Override
  public int getOrder() {
    return LOWEST_PRECEDENCE;
  }

  private static void listenTo(@Nullable Object bean) {
    if (!(bean instanceof PlatformTransactionManager)) {
      return;
    }
    Object target = AopProxyUtils.getSingletonTarget(bean);
    if (target != null) {
      listenTo(target);
    } else if (bean instanceof ConfigurableTransactionManager manager
        && !AopUtils.isAopProxy(bean)) {
      // A new list, since the application's may be immutable or shared with another manager.
      List<TransactionExecutionListener> listeners =
          new ArrayList<>(manager.getTransactionExecutionListeners());
      listeners.removeIf(listener -> listener instanceof First || listener instanceof Last);
      listeners.add(0, new First());
      listeners.add(new Last(manager));
      manager.setTransactionExecutionListeners(listeners);
    }
  }

  /** Releases before the application's listeners run, which may throw or want the same locks. */
  private static final class First implements TransactionExecutionListener {
    @Override
    public void afterCommit(TransactionExecution transaction, @Nullable Throwable failure) {
      ThreadTransactions.ended(transaction, failure == null);
    }

    @Override
    public void afterRollback(TransactionExecution transaction, @Nullable Throwable failure) {
      ThreadTransactions.ended(transaction, false);
    }
  }

  /** Checks after the application's listeners have run, which may be slow or take locks. */
  private record Last(Object manager) implements TransactionExecutionListener {
    @Override
    public void afterBegin(TransactionExecution transaction, @Nullable Throwable failure) {
      if (failure == null && !transaction.isNested()) {
        ThreadTransactions.begun(manager, transaction);
      }
    }

    @Override
    public void beforeCommit(TransactionExecution transaction) {
      ThreadTransactions.beforeCommit(transaction);
    }
  }
}
