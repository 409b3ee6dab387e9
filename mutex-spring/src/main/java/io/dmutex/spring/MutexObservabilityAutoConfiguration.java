package io.dmutex.spring;

import io.dmutex.MutexClient;
import io.dmutex.spring.internal.actuator.HealthReport;
import io.dmutex.spring.internal.actuator.LocksEndpoint;
import io.dmutex.spring.metrics.MutexMetrics;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Adds meters, a health indicator and an endpoint, each if its library is present. */
@AutoConfiguration(after = MutexAutoConfiguration.class)
@ConditionalOnSingleCandidate(MutexClient.class)
public final class MutexObservabilityAutoConfiguration {
  private static final String HEALTH_BEAN = "dmutexHealthIndicator";

  MutexObservabilityAutoConfiguration() {}

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "io.micrometer.core.instrument.MeterRegistry")
  static class Meters {
    @Bean
    @ConditionalOnMissingBean
    MutexMetrics dmutexMetrics(MutexClient client) {
      return new MutexMetrics(client);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(
      name =
          "org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint")
  static class Endpoint {
    @Bean
    @ConditionalOnAvailableEndpoint
    LocksEndpoint dmutexEndpoint(MutexClient client) {
      return new LocksEndpoint(client);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "org.springframework.boot.health.contributor.HealthIndicator")
  static class HealthOnBoot4 {
    @Bean(HEALTH_BEAN)
    @ConditionalOnMissingBean(name = HEALTH_BEAN)
    @ConditionalOnEnabledHealthIndicator("dmutex")
    HealthIndicator indicator(MutexClient client) {
      return () -> {
        HealthReport report = HealthReport.of(client);
        return Health.status(report.status()).withDetails(report.details()).build();
      };
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(
      name =
          "org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator")
  static class HealthOnBoot3 {
    @Bean(HEALTH_BEAN)
    @ConditionalOnMissingBean(name = HEALTH_BEAN)
    @org.springframework.boot.actuate.autoconfigure.health.ConditionalOnEnabledHealthIndicator(
        "dmutex")
    org.springframework.boot.actuate.health.HealthIndicator indicator(MutexClient client) {
      return () -> {
        HealthReport report = HealthReport.of(client);
        return org.springframework.boot.actuate.health.Health.status(report.status())
            .withDetails(report.details())
            .build();
      };
    }
  }
}
