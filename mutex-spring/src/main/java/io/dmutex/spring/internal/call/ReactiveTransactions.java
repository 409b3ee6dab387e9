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
    return TransactionSynchronizationManager.forCurrentTransaction()
        .onErrorComplete(NoTransactionException.class)
        .filter(current -> current.isSynchronizationActive() && current.isActualTransactionActive())
        .map(ReactiveTransactions::custodyOf);
  }

  private static Custody custodyOf(TransactionSynchronizationManager transaction) {
    for (TransactionSynchronization registered : transaction.getSynchronizations()) {
      if (registered instanceof Keeper keeper) {
        return keeper.custody();
      }
    }
    Keeper keeper = new Keeper(Custody.forTransaction());
    transaction.registerSynchronization(keeper);
    return keeper.custody();
  }

  private record Keeper(Custody custody) implements TransactionSynchronization, Ordered {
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
