package io.dmutex.spring;

import io.dmutex.MutexClient;
import io.dmutex.spring.internal.advice.AdviceConfiguration;
import io.dmutex.spring.internal.client.ClientFactory;
import io.dmutex.spring.internal.lifecycle.Elections;
import io.dmutex.spring.internal.lifecycle.GracefulShutdown;
import io.dmutex.spring.internal.lifecycle.RunningCalls;
import io.dmutex.spring.internal.method.LockedMethods;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/**
 * Provides a {@link MutexClient}, unless the application does, and turns on {@link WithMutex} and
 * {@link WhileLeader}.
 */
@AutoConfiguration(
    // Of two advisors with the same order, the later is the inner one.
    afterName = {
      "org.springframework.boot.autoconfigure.transaction.TransactionAutoConfiguration",
      "org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration"
    })
@Import(AdviceConfiguration.class)
public final class MutexAutoConfiguration {
  MutexAutoConfiguration() {}

  @Bean(ClientFactory.BEAN_NAME)
  @ConditionalOnMissingBean
  MutexClient mutexClient(ConfigurableApplicationContext context) {
    return ClientFactory.create(context);
  }

  @Bean(GracefulShutdown.BEAN_NAME)
  GracefulShutdown dmutexShutdown(ConfigurableApplicationContext context, RunningCalls calls) {
    return new GracefulShutdown(context, calls);
  }

  @Bean
  Elections dmutexElections(
      ConfigurableApplicationContext context, LockedMethods methods, GracefulShutdown shutdown) {
    return new Elections(context, methods, shutdown);
  }

  @Bean
  SmartLifecycle dmutexLifecycle(GracefulShutdown shutdown) {
    return shutdown.lifecycle();
  }
}
