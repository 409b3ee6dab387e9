package io.dmutex.redis.internal.transport;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.redis.internal.config.Endpoint;
import io.dmutex.redis.internal.driver.Line;
import io.dmutex.redis.internal.driver.RedisFailure;
import io.dmutex.redis.internal.driver.RedisFailure.Kind;
import io.dmutex.redis.internal.script.Hint;
import io.dmutex.redis.internal.script.Op;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * The client's one subscription, on which grants are announced. A cluster passes messages to all
 * its nodes, so any primary will do. Messages may be lost; nothing but speed depends on them.
 */
public final class Inbox implements Call.Caller {
  /** Hears what arrives. */
  public interface Listener {
    /** Passes on a message. */
    void hinted(Hint hint);

    /** Reports that messages have begun, or ceased, to arrive. */
    void hearingChanged();

    /** Reports that a primary has been replaced, so that any key may be gone. */
    void failedOver();
  }

  private final Wiring wiring;
  private final Router router;
  private final Listener listener;
  private final Dialer<Line> dialer;

  private @Nullable Endpoint endpoint;
  private long subscribedAt;
  private long heardAt = System.nanoTime();
  private long notBefore = System.nanoTime();
  private boolean publishingDenied;
  private boolean echoing;

  /** Creates an inbox that has not yet subscribed. */
  public Inbox(Wiring wiring, Router router, Listener listener) {
    this.wiring = wiring;
    this.router = router;
    this.listener = listener;
    dialer = new Dialer<>(wiring, line -> subscribed(), this::down);
  }

  /** Starts the router, and subscribes once it knows a server. */
  public void start() {
    router.start(
        () -> {
          if (endpoint != null && !router.primaryEndpoints().contains(endpoint)) {
            dialer.drop(RedisFailure.of(Kind.POSTPONED, "its server is no longer a primary"));
          }
          keepOpen();
        },
        listener::failedOver);
  }

  /** Tells whether messages are believed to arrive. */
  public boolean isHearing() {
    return dialer.line() != null && !publishingDenied;
  }

  /** Tells whether the subscription is younger than a request, and may have missed its sequel. */
  public boolean beganAfter(long sentAt) {
    return dialer.line() != null && subscribedAt - sentAt > 0;
  }

  /** Subscribes, unless that is done, under way, or has just failed. */
  public void keepOpen() {
    List<Endpoint> primaries = router.primaryEndpoints();
    if (endpoint != null || primaries.isEmpty() || notBefore - System.nanoTime() > 0) {
      return;
    }
    Endpoint chosen = primaries.get(ThreadLocalRandom.current().nextInt(primaries.size()));
    endpoint = chosen;
    byte[] channel = (wiring.layout().channels() + wiring.client()).getBytes(UTF_8);
    dialer.need(onClosed -> wiring.driver().subscribe(chosen, channel, this::receive, onClosed));
  }

  /** Sends a message to ourselves if it has been quiet, since a dead socket makes no sound. */
  public void probe() {
    List<Integer> shards = router.shards();
    boolean quiet = System.nanoTime() - heardAt >= wiring.pace().heartbeat() / 2;
    if (dialer.line() != null && quiet && !echoing && !shards.isEmpty()) {
      echoing = true;
      Op echo = Op.echo(wiring.layout(), shards.get(0), wiring.client());
      router.submit(new Call(echo, Call.Priority.ROUTINE, this));
    }
  }

  /** Ends the subscription for good. */
  public void close() {
    dialer.close(RedisFailure.of(Kind.POSTPONED, "the client is closed"));
  }

  @Override
  public void answered(Call call, Reply reply) {
    echoing = false;
    setPublishingDenied(false);
    wiring.loop().after(wiring.pace().replyTimeout(), () -> expectEchoOf(reply.sentAt()));
  }

  @Override
  public void failed(Call call, RedisFailure failure) {
    echoing = false;
    setPublishingDenied(failure.kind() == Kind.DENIED);
  }

  private void expectEchoOf(long sentAt) {
    if (dialer.line() != null && heardAt - sentAt < 0) {
      dialer.drop(RedisFailure.of(Kind.POSTPONED, "the subscription fell silent"));
    }
  }

  private void setPublishingDenied(boolean denied) {
    if (publishingDenied != denied) {
      publishingDenied = denied;
      listener.hearingChanged();
    }
  }

  /** Runs on the driver's thread. */
  private void receive(byte[] message) {
    wiring
        .loop()
        .execute(
            () -> {
              heardAt = System.nanoTime();
              Hint.parse(message, wiring.layout()).ifPresent(listener::hinted);
            });
  }

  private void subscribed() {
    subscribedAt = System.nanoTime();
    heardAt = subscribedAt;
    listener.hearingChanged();
  }

  private void down(RedisFailure why) {
    endpoint = null;
    long pause =
        switch (why.kind()) {
          case DENIED -> wiring.pace().lease();
          case REFUSED -> wiring.pace().retryDelay();
          case POSTPONED, UNANSWERED -> 0;
        };
    notBefore = System.nanoTime() + pause;
    listener.hearingChanged();
  }
}
