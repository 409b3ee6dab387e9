package io.dmutex.examples.recipes.orders;

import io.dmutex.spring.WithMutex;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityNotFoundException;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
public class Payments {
  private final EntityManager entities;

  public Payments(EntityManager entities) {
    this.entities = entities;
  }

  @WithMutex(value = "order:#{#orderId}", maxWait = "10s")
  @Transactional
  public long pay(long orderId, long cents) {
    PurchaseOrder order = entities.find(PurchaseOrder.class, orderId);
    if (order == null) {
      throw new EntityNotFoundException("There is no order " + orderId);
    }
    return order.pay(cents);
  }
}
