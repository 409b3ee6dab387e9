package io.dmutex.spring.internal.actuator;

import io.dmutex.MutexClient;
import io.dmutex.MutexUnavailableException;
import io.dmutex.internal.MutexClients;
import io.dmutex.internal.engine.EngineClient;
import io.dmutex.spi.Finding;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Whether a client can lock, in terms that both generations of Boot take.
 *
 * @param status UP, DOWN, or UNKNOWN for a client that has no backend, such as a mock
 */
public record HealthReport(String status, Map<String, String> details) {
  /** Asks the backend, within the client's time-out. */
  public static HealthReport of(MutexClient client) {
    List<Finding> findings;
    try {
      findings = MutexClients.check(client);
    } catch (MutexUnavailableException | IllegalStateException e) {
      return new HealthReport("DOWN", Map.of("error", String.valueOf(e.getMessage())));
    }
    if (findings.contains(EngineClient.NO_BACKEND)) {
      return new HealthReport("UNKNOWN", Map.of());
    }
    Map<String, String> details = new LinkedHashMap<>();
    findings.forEach(found -> details.merge(found.topic(), found.detail(), (a, b) -> a + "; " + b));
    boolean failed = findings.stream().anyMatch(f -> f.verdict() == Finding.Verdict.FAILURE);
    return new HealthReport(failed ? "DOWN" : "UP", details);
  }
}
