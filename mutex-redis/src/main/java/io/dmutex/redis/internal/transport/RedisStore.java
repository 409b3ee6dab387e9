package io.dmutex.redis.internal.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.dmutex.internal.lease.Callback;
import io.dmutex.internal.lease.LeaseStore;
import io.dmutex.internal.lease.Pending;
import io.dmutex.internal.lease.Reply;
import io.dmutex.internal.lease.StoreFailure;
import io.dmutex.internal.lease.StoreRequest;
import io.dmutex.redis.internal.script.Op;
import io.dmutex.redis.internal.script.Values;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A server, a primary with its replicas, or a cluster, as the lease driver's store.
 *
 * <p>Beside running the driver's requests, it must notice at once when a primary has forgotten. The
 * subscription brings word of that; while there is none, the store keeps pinging. It subscribes
 * only after it has seen a marker, so that an empty server can tell from its subscribers that it is
 * not new.
 */
public final class RedisStore implements LeaseStore {
  private static final long PING_INTERVAL = MILLISECONDS.toNanos(200);
  private static final byte[] DOUBT = "doubt".getBytes(UTF_8);

  private final ClientContext context;
  private final Router router;
  private final GrantSubscription subscription;
  private final MarkerReporter reporter;
  private @Nullable Listener listener;
  private boolean markerSeen;
  private boolean wasSubscribed;
  private boolean pingFailed;
  private boolean pingPlanned;

  /**
   * Until when even an idle client pings. At the start, it has yet to subscribe. After it has lost
   * its subscription, other clients may have holds that are still valid.
   */
  private long pingUntil;

  /** Creates a store that has not yet connected. */
  public RedisStore(ClientContext context, Topology topology) {
    this.context = context;
    pingUntil = System.nanoTime() + context.intervals().lease();
    router = new Router(context, topology);
    subscription = new GrantSubscription(context, router, this::receive, this::subscriptionChanged);
    // Subscribing only to a server that answers halves the dials during an outage.
    reporter = new MarkerReporter(router, this::subscribe, this::pingFailed);
  }

  /** Returns the way to its primaries. */
  public Router router() {
    return router;
  }

  @Override
  public void start(Listener listener) {
    this.listener = listener;
    router.start(new RouterListener());
  }

  @Override
  public Pending send(StoreRequest request, Callback<Reply> callback) {
    planPing();
    return router.send(
        Op.of(request, context.layout(), context.client()),
        request.priority(),
        new Callback<>() {
          @Override
          public void answered(Answer answer) {
            callback.answered(answer.toReply());
          }

          @Override
          public void failed(StoreFailure failure, boolean mayHaveRun) {
            callback.failed(failure, mayHaveRun);
          }
        });
  }

  @Override
  public boolean isSubscribed() {
    return subscription.isOpen();
  }

  @Override
  public boolean subscribedAfter(long time) {
    return subscription.beganAfter(time);
  }

  @Override
  public void heartbeat() {
    router.recheck();
    if (listener().hasAttempts()) {
      subscription.probe();
    }
  }

  @Override
  public void close() {
    subscription.close();
    router.close();
  }

  private Listener listener() {
    return Objects.requireNonNull(listener);
  }

  private void receive(byte[] message) {
    if (Arrays.equals(message, DOUBT)) {
      reporter.report();
    } else {
      Values.hint(message, context.layout()).ifPresent(listener()::hinted);
    }
  }

  private void subscribe() {
    if (markerSeen) {
      subscription.open();
    }
  }

  private void subscriptionChanged() {
    if (isSubscribed()) {
      reporter.report();
    } else if (wasSubscribed) {
      pingUntil = System.nanoTime() + context.intervals().lease();
      planPing();
    }
    wasSubscribed = isSubscribed();
    listener().subscriptionChanged();
  }

  private void pingFailed() {
    pingFailed = true;
    planPing();
  }

  private boolean needsPing() {
    return (pingFailed || !isSubscribed())
        && (listener().hasAttempts() || pingUntil - System.nanoTime() > 0);
  }

  private void planPing() {
    if (!pingPlanned && needsPing()) {
      pingPlanned = true;
      context.scheduler().after(PING_INTERVAL, this::ping);
    }
  }

  private void ping() {
    pingPlanned = false;
    if (needsPing()) {
      pingFailed = false;
      reporter.reportToIdle();
      planPing();
    }
  }

  private final class RouterListener implements Router.Listener {
    @Override
    public void primariesChanged() {
      subscribe();
      reporter.report();
    }

    @Override
    public void markerSeen() {
      markerSeen = true;
      subscribe();
    }

    @Override
    public void mayHaveForgotten() {
      listener().mayHaveForgotten();
    }
  }
}
