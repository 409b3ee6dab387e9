package io.dmutex.examples.orders;

/** An order, under the id that its customer chose. */
public record Order(String id, String item, long quantity, Status status) {
  /** Only a placed order can still change. */
  public enum Status {
    PLACED,
    SOLD_OUT,
    PAID,
    CANCELLED
  }
}
