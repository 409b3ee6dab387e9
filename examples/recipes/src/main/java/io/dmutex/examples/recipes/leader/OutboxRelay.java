package io.dmutex.examples.recipes.leader;

import io.dmutex.Hold;
import io.dmutex.spring.WhileLeader;
import org.springframework.stereotype.Component;

@Component
public class OutboxRelay {
  public interface Outbox {
    void publishPending(long fencingToken);
  }

  private final Outbox outbox;

  public OutboxRelay(Outbox outbox) {
    this.outbox = outbox;
  }

  @WhileLeader("outbox-relay")
  public void relay(Hold term) throws InterruptedException {
    while (term.isValid()) {
      outbox.publishPending(term.fencingToken());
      Thread.sleep(200); // An interrupt ends this wait, and with it the term.
    }
  }
}
