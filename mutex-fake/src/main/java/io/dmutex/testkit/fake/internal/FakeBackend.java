package io.dmutex.testkit.fake.internal;

import io.dmutex.internal.config.Timing;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Backend;
import io.dmutex.spi.BackendAdmin;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;

/** One client's link to a {@link FakeServer}. */
record FakeBackend(FakeServer server, Timing timing) implements Backend {
  @Override
  public String describe() {
    return "the fake backend";
  }

  @Override
  public Attempt request(LockRequest request, LockListener listener) {
    return server.request(request, listener);
  }

  @Override
  public BackendAdmin admin() {
    return new FakeAdmin(server);
  }

  @Override
  public void close() {}
}
