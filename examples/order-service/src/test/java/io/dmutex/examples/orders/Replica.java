package io.dmutex.examples.orders;

import io.dmutex.MutexClient;
import io.dmutex.internal.MutexClients;
import io.dmutex.internal.concurrent.Waits;
import io.dmutex.internal.config.Timing;
import io.dmutex.spi.Attempt;
import io.dmutex.spi.Backend;
import io.dmutex.spi.BackendAdmin;
import io.dmutex.spi.LockListener;
import io.dmutex.spi.LockRequest;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.springframework.boot.SpringApplication;
import org.springframework.context.support.GenericApplicationContext;

/** The service as a child process, which prints its port. */
final class Replica {
  static final String NO_LOCK = "--no-lock";

  private Replica() {}

  public static void main(String[] arguments) {
    SpringApplication application = new SpringApplication(OrderApplication.class);
    if (List.of(arguments).contains(NO_LOCK)) {
      application.addInitializers(
          (GenericApplicationContext context) ->
              context.registerBean(MutexClient.class, () -> MutexClients.of(new NoLock())));
    }
    var context = application.run(arguments);
    System.out.println("port: " + context.getEnvironment().getProperty("local.server.port"));
  }

  /** Lets everyone in at once, with the same token. */
  private static final class NoLock implements Backend {
    @Override
    public Attempt request(LockRequest request, LockListener listener) {
      listener.granted(1, System.nanoTime() + Waits.FOR_EVER);
      return () -> CompletableFuture.completedFuture(Attempt.Ending.ENDED);
    }

    @Override
    public Timing timing() {
      return Timing.DEFAULT;
    }

    @Override
    public String describe() {
      return "no lock";
    }

    @Override
    public BackendAdmin admin() {
      throw new UnsupportedOperationException();
    }

    @Override
    public void close() {}
  }
}
