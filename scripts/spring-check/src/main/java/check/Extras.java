package check;

import io.dmutex.MutexClient;
import io.dmutex.spring.integration.MutexLockRegistry;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.concurrent.locks.Lock;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.Assert;

/** Checks the parts that need optional libraries. */
public class Extras {
  public static void main(String[] arguments) throws Exception {
    try (ConfigurableApplicationContext one = SpringApplication.run(Replicas.class, arguments);
        ConfigurableApplicationContext two = SpringApplication.run(Replicas.class, arguments)) {
      one.stop();
      one.start();
      Replicas.compete(one.getBean(Replicas.class), two.getBean(Replicas.class));

      MeterRegistry meters = one.getBean(MeterRegistry.class);
      Assert.state(meters.get("dmutex.hold").timer().count() > 0, "No hold was measured");

      // By reflection, since the type differs between generations of Boot.
      Object indicator = one.getBean("dmutexHealthIndicator");
      String health =
          indicator.getClass().getInterfaces()[0].getMethod("health").invoke(indicator).toString();
      Assert.state(health.startsWith("UP"), health);

      Lock lock = new MutexLockRegistry(one.getBean(MutexClient.class)).obtain("a");
      lock.lock();
      Assert.state(two.getBean(MutexClient.class).mutex("a").tryAcquire().isEmpty(), "Two holders");
      lock.unlock();
    }
  }
}
