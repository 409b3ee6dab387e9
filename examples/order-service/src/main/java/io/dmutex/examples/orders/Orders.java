package io.dmutex.examples.orders;

import io.dmutex.Hold;
import io.dmutex.examples.orders.Order.Status;
import io.dmutex.spring.CurrentHold;
import io.dmutex.spring.WithMutex;
import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.support.TransactionTemplate;

/** Orders and the stock that they take. Each step can safely be repeated, on any replica. */
@Service
class Orders {
  private final JdbcClient db;
  private final TransactionTemplate transaction;

  Orders(JdbcClient db, TransactionTemplate transaction) {
    this.db = db;
    this.transaction = transaction;
  }

  @WithMutex(
      value = {"order:#{#id}", "stock:#{#item}"},
      maxWait = "20s")
  Order place(String id, String item, long quantity) {
    Hold hold = CurrentHold.get();
    FencedRow stock = FencedRow.stamp(db, "stock", item, hold.fencingToken("stock:" + item));
    return find(id).orElseGet(() -> insert(id, stock, quantity));
  }

  @WithMutex("order:#{#id}")
  Order pay(String id) {
    FencedRow order = FencedRow.stamp(db, "orders", id, CurrentHold.get().fencingToken());
    if (isOpen(order)) {
      order.write("status", Status.PAID.name());
    }
    return find(id).orElseThrow();
  }

  /** Puts the goods back, unless the order has been paid meanwhile. */
  @WithMutex({"order:#{#placed.id}", "stock:#{#placed.item}"})
  Order cancel(Order placed) {
    Hold hold = CurrentHold.get();
    String id = placed.id();
    String item = placed.item();
    FencedRow order = FencedRow.stamp(db, "orders", id, hold.fencingToken("order:" + id));
    FencedRow stock = FencedRow.stamp(db, "stock", item, hold.fencingToken("stock:" + item));
    if (isOpen(order)) {
      long left = stock.read("quantity", Long.class);
      transaction.executeWithoutResult(
          status -> {
            order.write("status", Status.CANCELLED.name());
            stock.write("quantity", left + placed.quantity());
          });
    }
    return find(id).orElseThrow();
  }

  Optional<Order> find(String id) {
    return db.sql("select * from orders where id = ?").param(id).query(Order.class).optional();
  }

  private Order insert(String id, FencedRow stock, long quantity) {
    long left = stock.read("quantity", Long.class);
    boolean enough = left >= quantity;
    Order order = new Order(id, stock.id(), quantity, enough ? Status.PLACED : Status.SOLD_OUT);
    transaction.executeWithoutResult(
        status -> {
          stock.write("quantity", enough ? left - quantity : left);
          db.sql("insert into orders (id, item, quantity, status) values (?, ?, ?, ?)")
              .params(id, order.item(), quantity, order.status().name())
              .update();
        });
    return order;
  }

  private static boolean isOpen(FencedRow order) {
    return order.read("status", String.class).equals(Status.PLACED.name());
  }
}
