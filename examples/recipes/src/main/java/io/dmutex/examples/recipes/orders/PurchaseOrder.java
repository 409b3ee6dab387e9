package io.dmutex.examples.recipes.orders;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
public class PurchaseOrder {
  @Id private long id;
  private long centsDue;

  protected PurchaseOrder() {}

  public PurchaseOrder(long id, long centsDue) {
    this.id = id;
    this.centsDue = centsDue;
  }

  /** Books a payment, and returns what is still due. */
  public long pay(long cents) {
    if (cents <= 0 || cents > centsDue) {
      throw new IllegalArgumentException("Cannot pay " + cents + " cents of order " + id);
    }
    centsDue -= cents;
    return centsDue;
  }
}
