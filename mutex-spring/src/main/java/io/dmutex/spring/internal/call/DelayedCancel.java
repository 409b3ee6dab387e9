package io.dmutex.spring.internal.call;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.dmutex.Hold;
import io.dmutex.spring.internal.method.ResultKind;
import org.reactivestreams.Subscription;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.CoreSubscriber;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxOperator;
import reactor.core.publisher.Operators;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;

/**
 * Keeps a subscriber's cancellation from a locked body that is at work. A cancelled publisher falls
 * silent but need not stop, as when it blocks, so the end of its work could no longer be seen.
 *
 * <pre>
 * The body is                            The cancellation reaches it
 * a Mono                                 never: it runs to its end
 * a Flux that is handing over an element when that is done
 * a Flux that owes no element            at once
 * a Flux that owes an element            with that element, or when the hold's validity has passed
 * </pre>
 *
 * The last limit is for an endless {@code Flux} with nothing to say, which would keep its lock for
 * ever. It is the time that the work of a holder gets whose renewals have stopped.
 */
final class DelayedCancel extends FluxOperator<Object, Object> {
  private static final Logger LOG = LoggerFactory.getLogger(DelayedCancel.class);

  private final ResultKind kind;
  private final Hold hold;

  DelayedCancel(Flux<Object> body, ResultKind kind, Hold hold) {
    super(body);
    this.kind = kind;
    this.hold = hold;
  }

  @Override
  public void subscribe(CoreSubscriber<? super Object> subscriber) {
    source.subscribe(new Relay(subscriber));
  }

  private final class Relay implements CoreSubscriber<Object>, Subscription {
    private final CoreSubscriber<? super Object> subscriber;
    private final Disposable.Swap limit = Disposables.swap();
    private volatile Subscription body = Operators.emptySubscription();
    private volatile boolean cancelled;
    private long requested;
    private long delivered;
    private boolean delivering;

    Relay(CoreSubscriber<? super Object> subscriber) {
      this.subscriber = subscriber;
    }

    @Override
    public Context currentContext() {
      return subscriber.currentContext();
    }

    @Override
    public void onSubscribe(Subscription subscription) {
      body = subscription;
      subscriber.onSubscribe(this);
    }

    @Override
    public void request(long count) {
      synchronized (this) {
        if (cancelled) {
          return;
        }
        requested = Operators.addCap(requested, count);
      }
      body.request(count);
    }

    @Override
    public void cancel() {
      boolean neverAsked;
      boolean owesElement;
      synchronized (this) {
        boolean settled = cancelled || delivering;
        cancelled = true;
        if (settled) {
          return;
        }
        neverAsked = requested == 0;
        owesElement = neverAsked || requested > delivered;
      }
      if (kind == ResultKind.FLUX) {
        if (owesElement) {
          long nanos = hold.remainingValidity().toNanos();
          limit.update(Schedulers.parallel().schedule(this::stopBody, nanos, NANOSECONDS));
        } else {
          stopBody();
        }
      }
      if (neverAsked) {
        // The method may have begun work all the same, and only an element shows its end.
        body.request(1);
      }
    }

    @Override
    public void onNext(Object element) {
      boolean wanted;
      synchronized (this) {
        wanted = !cancelled;
        delivering = true;
      }
      if (wanted) {
        subscriber.onNext(element);
      } else {
        Operators.onDiscard(element, currentContext());
      }
      synchronized (this) {
        delivering = false;
        delivered++;
        wanted = !cancelled;
      }
      if (!wanted && kind == ResultKind.FLUX) {
        stopBody();
      }
    }

    @Override
    public void onError(Throwable failure) {
      limit.dispose();
      if (cancelled) {
        LOG.warn("Locked work failed after its subscriber had cancelled", failure);
      } else {
        subscriber.onError(failure);
      }
    }

    @Override
    public void onComplete() {
      limit.dispose();
      if (!cancelled) {
        subscriber.onComplete();
      }
    }

    private void stopBody() {
      limit.dispose();
      body.cancel();
    }
  }
}
