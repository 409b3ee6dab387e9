package io.dmutex.testkit.proxy;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The same faults on several links. */
record AllFaults(List<Faults> links) implements Faults {
  @Override
  public void stall() {
    links.forEach(Faults::stall);
  }

  @Override
  public void cut() {
    links.forEach(Faults::cut);
  }

  @Override
  public void strand() {
    links.forEach(Faults::strand);
  }

  @Override
  public void reset() {
    links.forEach(Faults::reset);
  }

  @Override
  public void refuse() {
    links.forEach(Faults::refuse);
  }

  /** Each link drops one reply; a client may use only some, so the first drop completes this. */
  @Override
  public CompletableFuture<Void> dropNextReply() {
    CompletableFuture<?>[] drops =
        links.stream().map(Faults::dropNextReply).toArray(CompletableFuture<?>[]::new);
    return CompletableFuture.anyOf(drops).thenAccept(first -> {});
  }

  @Override
  public void delay(Direction direction, Duration delay) {
    links.forEach(link -> link.delay(direction, delay));
  }

  @Override
  public void heal() {
    links.forEach(Faults::heal);
  }
}
