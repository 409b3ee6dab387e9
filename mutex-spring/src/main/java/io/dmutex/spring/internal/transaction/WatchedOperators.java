package io.dmutex.spring.internal.transaction;

import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.transaction.reactive.TransactionCallback;
import org.springframework.transaction.reactive.TransactionalOperator;
import reactor.core.publisher.Flux;

/** Has each {@code TransactionalOperator} bean report to {@link ReactiveTransactions}. */
public final class WatchedOperators implements BeanPostProcessor {
  /** Spring's own class is not public, so no bean can expect it where the wrapper will stand. */
  private static final String SPRINGS = TransactionalOperator.class.getName() + "Impl";

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    return bean.getClass().getName().equals(SPRINGS)
        ? new Watched((TransactionalOperator) bean)
        : bean;
  }

  private record Watched(TransactionalOperator operator) implements TransactionalOperator {
    @Override
    public <T> Flux<T> execute(TransactionCallback<T> action) {
      return operator.execute(
          transaction ->
              ReactiveTransactions.watch(Flux.defer(() -> action.doInTransaction(transaction))));
    }
  }
}
