package io.dmutex.examples.orders;

import io.dmutex.MutexClient;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.context.annotation.Bean;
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

  /** The embedded database can keep no locks. With any other, the starter makes the client. */
  @Bean
  @ConditionalOnExpression("environment['spring.datasource.url'].startsWith('jdbc:h2:mem:')")
  static MutexClient embeddedLocks(@Value("${dmutex.uri:memory://orders}") String uri) {
    return MutexClient.connect(uri);
  }
}
