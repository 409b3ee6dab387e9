package io.dmutex.redis.internal.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.internal.lease.Backoff;
import io.dmutex.internal.lease.Callback;
import io.dmutex.internal.lease.StoreFailure;
import io.dmutex.internal.lease.StoreFailure.Kind;
import io.dmutex.internal.lease.StoreRequest.Priority;
import io.dmutex.redis.internal.config.Endpoint;
import io.dmutex.redis.internal.driver.Closer;
import io.dmutex.redis.internal.driver.RedisFailure;
import io.dmutex.redis.internal.script.Op;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The client's one subscription, on which grants and restart waits are announced. A cluster passes
 * messages to all its nodes, so any primary will do.
 */
final class GrantSubscription implements Callback<Answer> {
  private final ClientContext context;
  private final Router router;
  private final Consumer<byte[]> onMessage;
  private final Runnable onChange;
  private final Connector<Closer> connector;

  /** For a server that takes commands but no subscription. Polling covers the pauses. */
  private final Backoff refusals;

  private @Nullable Endpoint endpoint;
  private long subscribedAt;
  private long heardAt = System.nanoTime();
  private long notBefore = System.nanoTime();
  private boolean publishingDenied;
  private boolean echoing;

  /** {@code onChange} hears that messages have begun, or ceased, to arrive. */
  GrantSubscription(
      ClientContext context, Router router, Consumer<byte[]> onMessage, Runnable onChange) {
    this.context = context;
    this.router = router;
    this.onMessage = onMessage;
    this.onChange = onChange;
    refusals = new Backoff(context.intervals().retryDelay(), context.intervals().lease());
    connector = new Connector<>(context, opened -> subscribed(), this::down);
  }

  /** Tells whether messages are believed to arrive. */
  boolean isOpen() {
    return connector.current() != null && !publishingDenied;
  }

  boolean beganAfter(long time) {
    return connector.current() != null && subscribedAt - time > 0;
  }

  /** Subscribes, unless that is done, under way, or has just failed. */
  void open() {
    List<Endpoint> primaries = router.primaryEndpoints();
    if (endpoint != null && !primaries.contains(endpoint)) {
      connector.drop(RedisFailure.of(Kind.POSTPONED, "its server is no longer a primary"));
    }
    if (endpoint != null || primaries.isEmpty() || notBefore - System.nanoTime() > 0) {
      return;
    }
    Endpoint chosen = primaries.get(ThreadLocalRandom.current().nextInt(primaries.size()));
    endpoint = chosen;
    List<byte[]> channels =
        List.of(
            context.layout().broadcastChannel().getBytes(UTF_8),
            (context.layout().channels() + context.client()).getBytes(UTF_8));
    connector.need(
        onClosed -> context.driver().subscribe(chosen, channels, this::receive, onClosed));
  }

  /** Sends a message to ourselves if it has been quiet, since a dead socket makes no sound. */
  void probe() {
    List<Integer> shards = router.shards();
    boolean quiet = System.nanoTime() - heardAt >= context.intervals().heartbeat() / 2;
    if (connector.current() != null && quiet && !echoing && !shards.isEmpty()) {
      echoing = true;
      router.send(Op.echo(shards.get(0), context.client()), Priority.ROUTINE, this);
    }
  }

  /** Ends the subscription for good. */
  void close() {
    connector.close(RedisFailure.of(Kind.POSTPONED, "the client is closed"));
  }

  @Override
  public void answered(Answer echo) {
    echoing = false;
    setPublishingDenied(false);
    context
        .scheduler()
        .after(context.intervals().replyTimeout(), () -> expectEchoOf(echo.sentAt()));
  }

  @Override
  public void failed(StoreFailure failure, boolean mayHaveRun) {
    echoing = false;
    setPublishingDenied(failure.kind() == Kind.DENIED);
  }

  private void expectEchoOf(long sentAt) {
    if (connector.current() != null && heardAt - sentAt < 0) {
      connector.drop(RedisFailure.of(Kind.POSTPONED, "the subscription fell silent"));
    }
  }

  private void setPublishingDenied(boolean denied) {
    if (publishingDenied != denied) {
      publishingDenied = denied;
      onChange.run();
    }
  }

  /** Runs on the driver's thread. */
  private void receive(byte[] message) {
    context
        .scheduler()
        .execute(
            () -> {
              heardAt = System.nanoTime();
              onMessage.accept(message);
            });
  }

  private void subscribed() {
    refusals.reset();
    subscribedAt = System.nanoTime();
    heardAt = subscribedAt;
    onChange.run();
  }

  private void down(RedisFailure why) {
    endpoint = null;
    long pause =
        switch (why.kind()) {
          case DENIED -> context.intervals().lease();
          case REFUSED -> refusals.next();
          case POSTPONED, UNANSWERED -> 0;
        };
    notBefore = System.nanoTime() + pause;
    onChange.run();
  }
}
