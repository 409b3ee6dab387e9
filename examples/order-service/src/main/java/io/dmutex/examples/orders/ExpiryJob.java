package io.dmutex.examples.orders;

import io.dmutex.spring.WithMutex;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Cancels the orders that were not paid in time. Every replica tries; one runs it. */
@Component
class ExpiryJob {
  private final JdbcClient db;
  private final Orders orders;
  private final Duration payWithin;

  ExpiryJob(JdbcClient db, Orders orders, @Value("${orders.pay-within}") Duration payWithin) {
    this.db = db;
    this.orders = orders;
    this.payWithin = payWithin;
  }

  @Scheduled(cron = "${orders.expiry-cron}")
  @WithMutex(value = "expire-orders", skipIfBusy = true, minHold = "2s")
  void cancelUnpaidOrders() {
    db.sql("select * from orders where status = 'PLACED' and placed_at < ?")
        .param(OffsetDateTime.now(ZoneOffset.UTC).minus(payWithin))
        .query(Order.class)
        .list()
        .forEach(orders::cancel);
  }
}
