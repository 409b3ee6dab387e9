package io.dmutex.testkit.fake;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.dmutex.MutexClient;
import io.dmutex.MutexLostException;
import io.dmutex.MutexTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The manual's example of the fake. */
class InvoicingTest {
  @AutoClose final FakeLocks locks = FakeLocks.create();
  final Invoicing invoicing = new Invoicing(locks.client());
  final List<String> sent = new ArrayList<>();

  @Test
  void sendsNothingWhileAnotherReplicaIsAtWork() {
    locks.holdElsewhere("invoices");
    assertThrows(MutexTimeoutException.class, () -> invoicing.sendAll(sent::add));
    assertEquals(List.of(), sent);
  }

  @Test
  void stopsWhenItLosesTheLock() {
    Consumer<String> mailer =
        invoice -> {
          sent.add(invoice);
          locks.lose("invoices");
        };
    assertThrows(MutexLostException.class, () -> invoicing.sendAll(mailer));
    assertEquals(1, sent.size());
  }

  private record Invoicing(MutexClient client) {
    void sendAll(Consumer<String> mailer) throws InterruptedException {
      try (var hold = client.mutex("invoices").acquire(Duration.ZERO)) {
        for (String invoice : List.of("first", "second")) {
          hold.ensureValid();
          mailer.accept(invoice);
        }
      }
    }
  }
}
