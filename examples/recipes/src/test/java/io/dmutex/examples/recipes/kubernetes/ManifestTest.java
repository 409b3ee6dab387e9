package io.dmutex.examples.recipes.kubernetes;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.springframework.core.env.StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.testkit.proxy.Ports;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import tools.jackson.databind.JsonNode;

/** Tries as much of the manifest as can be tried without a cluster. */
class ManifestTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  @EnableAutoConfiguration(exclude = DataSourceAutoConfiguration.class)
  static class Shop {}

  private final HttpClient kubelet = HttpClient.newHttpClient();
  private Manifest manifest;
  private Map<String, String> loopbackAddresses;
  private Path secret;

  @BeforeEach
  void prepare(@TempDir Path folder) throws IOException {
    manifest = Manifest.read();
    loopbackAddresses =
        manifest.pods().stream()
            .collect(toMap(manifest::addressOf, pod -> Ports.LOOPBACK + ":" + Ports.free()));
    secret = Files.writeString(folder.resolve("secret"), "0123456789abcdef".repeat(4));
  }

  @Test
  void podsHaveNamesAndAreStartedBeforeAnyIsReady() {
    JsonNode service = manifest.service();
    JsonNode set = manifest.statefulSet();
    assertThat(set.at("/spec/serviceName")).isEqualTo(service.at("/metadata/name"));
    assertThat(service.at("/spec/selector")).isEqualTo(set.at("/spec/template/metadata/labels"));
    assertThat(service.at("/spec/clusterIP").asString()).isEqualTo("None");
    assertThat(service.at("/spec/publishNotReadyAddresses").asBoolean()).isTrue();
    assertThat(set.at("/spec/podManagementPolicy").asString()).isEqualTo("Parallel");
  }

  @Test
  void evictionsLeaveAMajority() {
    JsonNode budget = manifest.disruptionBudget();
    assertThat(budget.at("/spec/selector")).isEqualTo(manifest.statefulSet().at("/spec/selector"));
    assertThat(2 * budget.at("/spec/maxUnavailable").asInt()).isLessThan(manifest.pods().size());
  }

  @Test
  void thePodsFormAGroupThatOutlastsOneOfThem() throws Exception {
    try (var first = start(0)) {
      assertThat(probe(first)).as("the probe of a pod that is alone").isEqualTo(503);

      try (var second = start(1)) {
        Hold hold;
        try (var third = start(2)) {
          await().atMost(TIMEOUT).until(() -> probe(first) == 200);
          await().atMost(TIMEOUT).until(() -> probe(second) == 200);
          await().atMost(TIMEOUT).until(() -> probe(third) == 200);
          hold = lockOf(first).acquire(TIMEOUT);
          assertThat(lockOf(third).tryAcquire()).isEmpty();
        }

        hold.close();
        try (Hold next = lockOf(second).acquire(TIMEOUT)) {
          assertThat(next.fencingToken()).isGreaterThan(hold.fencingToken());
        }
      }
    }
  }

  /** Starts an application with the variables of one pod. */
  private ConfigurableApplicationContext start(int ordinal) {
    Map<String, Object> variables =
        new HashMap<>(manifest.environmentOf(manifest.pods().get(ordinal)));
    variables.put("DMUTEX_URI", onLoopback((String) variables.get("DMUTEX_URI")));
    String source = SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;
    StandardEnvironment environment = new StandardEnvironment();
    environment
        .getPropertySources()
        .replace(source, new SystemEnvironmentPropertySource(source, variables));
    return new SpringApplicationBuilder(Shop.class)
        .environment(environment)
        // Without application.properties, a variable that is misspelt leaves no URI at all.
        .run(
            "--spring.config.name=none",
            "--spring.main.banner-mode=off",
            "--server.address=" + Ports.LOOPBACK,
            "--server.port=0");
  }

  /** Replaces what the cluster would provide, and shortens the wait after a cold start. */
  private String onLoopback(String uri) {
    assertThat(uri).contains(loopbackAddresses.keySet()).contains(manifest.secretFile());
    assertThat(uri).contains("&listen=0.0.0.0&");
    String local =
        uri.replace("0.0.0.0", Ports.LOOPBACK).replace(manifest.secretFile(), secret.toString());
    for (var address : loopbackAddresses.entrySet()) {
      local = local.replace(address.getKey(), address.getValue());
    }
    assertThat(local).matches("[a-z-]+://(127\\.0\\.0\\.1:\\d+,?)+\\?self=127\\.0\\.0\\.1:\\d+&.*");
    return local + "&lease=4s";
  }

  private int probe(ConfigurableApplicationContext pod) throws Exception {
    String port = pod.getEnvironment().getProperty("local.server.port");
    String path = manifest.container().at("/startupProbe/httpGet/path").asString();
    URI uri = URI.create("http://" + Ports.LOOPBACK + ":" + port + path);
    return kubelet
        .send(HttpRequest.newBuilder(uri).build(), BodyHandlers.discarding())
        .statusCode();
  }

  private static Mutex lockOf(ConfigurableApplicationContext pod) {
    return pod.getBean(MutexClient.class).mutex("stock");
  }
}
