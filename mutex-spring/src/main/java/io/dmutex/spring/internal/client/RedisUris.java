package io.dmutex.spring.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.net.URLEncoder;
import java.util.Collection;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisNode;
import org.springframework.data.redis.connection.RedisPassword;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.util.StringUtils;

/** Writes Spring Data's description of a Redis deployment as a lock client's URI. */
final class RedisUris {
  private RedisUris() {}

  static String of(RedisConfiguration servers, String scheme, String client) {
    if (servers instanceof RedisStandaloneConfiguration one) {
      return "%s://%s%s/%s?client=%s"
          .formatted(
              scheme,
              login(one),
              address(one.getHostName(), one.getPort()),
              one.getDatabase(),
              client);
    }
    if (servers instanceof RedisClusterConfiguration cluster) {
      return "%s-cluster://%s%s?client=%s"
          .formatted(scheme, login(cluster), addresses(cluster.getClusterNodes()), client);
    }
    if (servers instanceof RedisSentinelConfiguration sentinel) {
      return "%s-sentinel://%s%s/%s?client=%s"
              .formatted(
                  scheme,
                  login(sentinel),
                  addresses(sentinel.getSentinels()),
                  sentinel.getDatabase(),
                  client)
          + option("master", requireNonNull(sentinel.getMaster()).getName())
          + option("sentinel-user", sentinel.getSentinelUsername())
          + option("sentinel-password", text(sentinel.getSentinelPassword()));
    }
    throw OnRedis.cannotFollow("a " + servers.getClass().getSimpleName());
  }

  private static String login(RedisConfiguration.WithAuthentication server) {
    return encode(server.getUsername()) + ":" + encode(text(server.getPassword())) + "@";
  }

  private static String addresses(Collection<RedisNode> nodes) {
    return nodes.stream()
        .map(node -> address(requireNonNull(node.getHost()), requireNonNull(node.getPort())))
        .collect(joining(","));
  }

  private static String address(String host, int port) {
    boolean bareIpv6 = host.contains(":") && !host.startsWith("[");
    return encode(bareIpv6 ? "[" + host + "]" : host) + ":" + port;
  }

  private static String option(String name, @Nullable String value) {
    return StringUtils.hasLength(value) ? "&" + name + "=" + encode(value) : "";
  }

  private static String text(RedisPassword password) {
    return password.map(String::new).orElse("");
  }

  private static String encode(@Nullable String text) {
    return text == null ? "" : URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
