package io.dmutex.examples.orders;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.scheduling.annotation.EnableScheduling;

/** Starts one replica. */
@SpringBootApplication(proxyBeanMethods = false)
@EnableScheduling
public final class OrderApplication {
  private OrderApplication() {}

  /** Takes Boot's usual arguments, such as {@code --dmutex.uri=redis://localhost:6379}. */
  public static void main(String[] arguments) {
    SpringApplication.run(OrderApplication.class, arguments);
  }
}
