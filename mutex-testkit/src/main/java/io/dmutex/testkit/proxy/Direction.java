package io.dmutex.testkit.proxy;

/** Which way bytes travel. The client is the side that opened the connection. */
public enum Direction {
  /** Requests. */
  TO_SERVER,
  /** Replies, and whatever the server sends unasked. */
  TO_CLIENT
}
