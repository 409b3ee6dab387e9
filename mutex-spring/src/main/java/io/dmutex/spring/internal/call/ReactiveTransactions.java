package io.dmutex.spring.internal.call;

import org.springframework.core.Ordered;
import org.springframework.transaction.NoTransactionException;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Ties holds to a subscriber's reactive transaction. Loaded only where spring-tx is. */
final class ReactiveTransactions {
  private ReactiveTransactions() {}

  /** Gives the custody of the subscriber's transaction, or nothing if it has none. */
  static Mono<Custody> callersCustody() {
    return current().map(ReactiveTransactions::custodyOf);
  }

  /**
   * Keeps a call's holds through its own transaction, whose commit a cancellation does not stop.
   */
  static Mono<Object> keepUntilEnd(Custody custody) {
    return current()
        .filter(transaction -> custody.joinTransaction())
        .doOnNext(transaction -> transaction.registerSynchronization(new Keeper(custody, false)))
        .then(Mono.empty());
  }

  private static Mono<TransactionSynchronizationManager> current() {
    return TransactionSynchronizationManager.forCurrentTransaction()
        .onErrorComplete(NoTransactionException.class)
        .filter(
            current -> current.isSynchronizationActive() && current.isActualTransactionActive());
  }

  private static Custody custodyOf(TransactionSynchronizationManager transaction) {
    for (TransactionSynchronization registered : transaction.getSynchronizations()) {
      if (registered instanceof Keeper keeper && keeper.shared()) {
        return keeper.custody();
      }
    }
    Keeper keeper = new Keeper(Custody.forTransaction(), true);
    transaction.registerSynchronization(keeper);
    return keeper.custody();
  }

  /** A shared custody serves every later call in the transaction. */
  private record Keeper(Custody custody, boolean shared)
      implements TransactionSynchronization, Ordered {
    @Override
    public Mono<Void> beforeCommit(boolean readOnly) {
      return Mono.fromRunnable(custody::ensureValid);
    }

    /** A loss that shows only now cannot undo the commit, and the client has logged it. */
    @Override
    public Mono<Void> afterCompletion(int status) {
      return Flux.defer(() -> Flux.fromIterable(custody.endTransaction()))
          .flatMap(hold -> Mono.fromFuture(hold.releaseAsync()).onErrorComplete())
          .then();
    }

    /** Listeners that run after the commit may want the same locks. */
    @Override
    public int getOrder() {
      return HIGHEST_PRECEDENCE;
    }
  }
}
