package io.dmutex.examples.recipes;

import io.dmutex.spring.MutexAutoConfiguration;
import io.dmutex.testkit.server.RedisServer;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** Starts applications that have only the starter, one recipe and the bean that it calls. */
public final class Replicas {
  @ImportAutoConfiguration(MutexAutoConfiguration.class)
  static class Starter {}

  private Replicas() {}

  public static ConfigurableApplicationContext start(
      RedisServer redis, Class<?> recipe, Object work) {
    return new SpringApplicationBuilder(Starter.class, recipe)
        .web(WebApplicationType.NONE)
        .initializers(context -> context.getBeanFactory().registerSingleton("work", work))
        // The first connection of a JVM also loads the driver, which is slow on a busy machine.
        .run("--dmutex.uri=" + redis.uri(), "--dmutex.timeout=60s");
  }
}
