package io.dmutex.internal.lease.sim;

import io.dmutex.internal.config.Timing;
import io.dmutex.internal.lease.LeaseDriver;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Backend;
import io.dmutex.spi.BackendAdmin;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;

/** The lease driver as a backend without an admin side. */
record SimulatedBackend(LeaseDriver driver) implements Backend {
  @Override
  public Timing timing() {
    return driver.intervals().timing();
  }

  @Override
  public String describe() {
    return "the simulated store";
  }

  @Override
  public boolean passesLocally() {
    return true;
  }

  @Override
  public Attempt request(LockRequest request, LockListener listener) {
    return driver.request(request, listener);
  }

  @Override
  public BackendAdmin admin() {
    throw new UnsupportedOperationException();
  }

  @Override
  public void close() {}
}
