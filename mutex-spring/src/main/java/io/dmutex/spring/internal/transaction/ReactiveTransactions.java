package io.dmutex.spring.internal.transaction;

import io.dmutex.spring.internal.hold.HoldScope;
import io.dmutex.spring.internal.hold.SubscriberHolds;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.core.Ordered;
import org.springframework.transaction.NoTransactionException;
import org.springframework.transaction.reactive.TransactionContext;
import org.springframework.transaction.reactive.TransactionContextManager;
import org.springframework.transaction.reactive.TransactionSynchronization;
import org.springframework.transaction.reactive.TransactionSynchronizationManager;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * The reactive transactions that are open in one subscription, the outermost first.
 *
 * <p>Spring shows only the innermost, and its listeners cannot tell whose subscription they are in.
 * So each transaction is entered here as its body begins, by {@link #watch}.
 */
public final class ReactiveTransactions {
  private final List<Entry> open = new CopyOnWriteArrayList<>();
  private final TransactionContext context;

  private ReactiveTransactions(TransactionContext context) {
    this.context = context;
  }

  /** Gives the scope for a call that wants these names, or nothing outside any transaction. */
  public static Mono<HoldScope> scopeFor(List<String> names) {
    return ofSubscriber()
        .mapNotNull(all -> OpenTransaction.scopeFor(names, all.withCurrent(), Entry::isActive));
  }

  /** Has the subscriber's transactions keep holds that were taken before it subscribed. */
  public static Mono<Void> keep(HoldScope scope) {
    return ofSubscriber()
        .flatMapIterable(ReactiveTransactions::withCurrent)
        .filter(Entry::isActive)
        .doOnNext(entry -> entry.keep(scope))
        .then();
  }

  /** Wraps the body of a transaction, which then keeps and checks the holds that enclose it. */
  public static <T> Flux<T> watch(Publisher<T> body) {
    return ofSubscriber()
        .mapNotNull(ReactiveTransactions::enterCurrent)
        .map(entry -> entry.around(body))
        .defaultIfEmpty(Flux.from(body))
        .flatMapMany(watched -> watched);
  }

  private static Mono<ReactiveTransactions> ofSubscriber() {
    return TransactionContextManager.currentContext()
        .onErrorComplete(NoTransactionException.class)
        .map(
            context ->
                (ReactiveTransactions)
                    context
                        .getResources()
                        .computeIfAbsent(
                            ReactiveTransactions.class, key -> new ReactiveTransactions(context)));
  }

  private List<Entry> withCurrent() {
    enterCurrent();
    return List.copyOf(open);
  }

  /** Returns null if there is no transaction, or it has been entered already. */
  private @Nullable Entry enterCurrent() {
    TransactionSynchronizationManager current = new TransactionSynchronizationManager(context);
    if (!current.isSynchronizationActive()
        || !current.isActualTransactionActive()
        || current.getSynchronizations().stream().anyMatch(Entry.class::isInstance)) {
      return null;
    }
    Entry entry = new Entry();
    open.add(entry);
    current.registerSynchronization(entry);
    return entry;
  }

  private final class Entry extends OpenTransaction implements TransactionSynchronization, Ordered {
    /** What this transaction has bound, such as its connection. */
    private final Map<Object, Object> resources = new HashMap<>(context.getResources());

    Entry() {
      super(/* isReactive= */ true);
      for (Entry outer : open) {
        resources.entrySet().removeAll(outer.resources.entrySet());
      }
    }

    /** Its own manager unbinds the connection to suspend it. Another manager leaves it usable. */
    boolean isActive() {
      return context.getResources().entrySet().containsAll(resources.entrySet());
    }

    <T> Flux<T> around(Publisher<T> body) {
      return Flux.deferContextual(
              subscriber -> {
                SubscriberHolds.in(subscriber).forEach(hold -> keep(hold.scope()));
                return body;
              })
          .doOnCancel(this::endIfSuspended);
    }

    /**
     * A cancellation rolls back nested transactions all at once, and Spring may then never call the
     * suspended synchronizations. This transaction will not commit, so it needs no lock any more.
     */
    private void endIfSuspended() {
      int index = open.indexOf(this);
      if (index >= 0 && index < open.size() - 1) {
        afterCompletion(STATUS_ROLLED_BACK).subscribe();
      }
    }

    @Override
    public Mono<Void> beforeCommit(boolean readOnly) {
      return beforeCompletion().then(Mono.fromRunnable(this::ensureValid));
    }

    /**
     * Waits for the bodies that run on after a cancellation, whose next statements would otherwise
     * commit on their own. A transaction that such a body has begun does not wait for that body.
     */
    @Override
    public Mono<Void> beforeCompletion() {
      return Flux.deferContextual(
              subscriber ->
                  Flux.fromIterable(scopes())
                      .flatMapIterable(scope -> scope.cancelled().entrySet())
                      .filter(call -> !SubscriberHolds.in(subscriber).contains(call.getKey())))
          .flatMap(call -> Mono.fromFuture(call.getValue(), /* suppressCancel= */ true))
          .then();
    }

    /** A loss that shows only now cannot undo the commit, and the client has logged it. */
    @Override
    public Mono<Void> afterCompletion(int status) {
      return Flux.defer(
              () -> {
                open.remove(this);
                return Flux.fromIterable(end());
              })
          .flatMap(hold -> Mono.fromFuture(hold.releaseAsync()).onErrorComplete())
          .then();
    }

    /** First, since the synchronizations that run after the commit may want the same locks. */
    @Override
    public int getOrder() {
      return HIGHEST_PRECEDENCE;
    }
  }
}
