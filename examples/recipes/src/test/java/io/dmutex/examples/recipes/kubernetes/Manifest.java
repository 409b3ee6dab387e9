package io.dmutex.examples.recipes.kubernetes;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The recipe's manifest, and what Kubernetes derives from it for each pod. */
record Manifest(JsonNode service, JsonNode statefulSet, JsonNode disruptionBudget) {
  static Manifest read() throws IOException {
    Map<String, JsonNode> byKind = new HashMap<>();
    String text = Files.readString(Path.of("src/main/kubernetes/shop.yaml"));
    for (Object document : new Yaml().loadAll(text)) {
      JsonNode object = JsonMapper.shared().valueToTree(document);
      byKind.put(object.get("kind").asString(), object);
    }
    return new Manifest(
        byKind.get("Service"), byKind.get("StatefulSet"), byKind.get("PodDisruptionBudget"));
  }

  JsonNode podSpec() {
    return statefulSet.at("/spec/template/spec");
  }

  JsonNode container() {
    return podSpec().at("/containers/0");
  }

  List<String> pods() {
    String name = statefulSet.at("/metadata/name").asString();
    return IntStream.range(0, statefulSet.at("/spec/replicas").asInt())
        .mapToObj(ordinal -> name + "-" + ordinal)
        .toList();
  }

  /** Returns where other pods of the namespace reach this one. */
  String addressOf(String pod) {
    String domain = statefulSet.at("/spec/serviceName").asString();
    return pod + "." + domain + ":" + service.at("/spec/ports/0/port").asInt();
  }

  /** Returns where the container finds the secret. */
  String secretFile() {
    return container().at("/volumeMounts/0/mountPath").asString()
        + "/"
        + podSpec().at("/volumes/0/secret/items/0/path").asString();
  }

  /** Returns a pod's variables. As in Kubernetes, {@code $(NAME)} sees only the earlier ones. */
  Map<String, String> environmentOf(String pod) {
    Map<String, String> variables = new LinkedHashMap<>();
    for (JsonNode variable : container().get("env")) {
      boolean isPodName =
          variable.at("/valueFrom/fieldRef/fieldPath").asString("").equals("metadata.name");
      String value = isPodName ? pod : variable.get("value").asString();
      for (var earlier : variables.entrySet()) {
        value = value.replace("$(" + earlier.getKey() + ")", earlier.getValue());
      }
      variables.put(variable.get("name").asString(), value);
    }
    return variables;
  }
}
