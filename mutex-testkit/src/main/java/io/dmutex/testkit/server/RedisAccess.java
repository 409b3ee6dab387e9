package io.dmutex.testkit.server;

import io.dmutex.testkit.internal.Uris;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Who may use a Redis, and how: as the server's directives, and as its clients' URIs.
 *
 * @param password the default user's, which the testkit and replicas use
 * @param user whom URIs log in as, if not the default user
 */
record RedisAccess(@Nullable String password, @Nullable User user, @Nullable ServerTls tls) {
  static final RedisAccess OPEN = new RedisAccess(null, null, null);

  record User(String name, String password, List<String> rules) {}

  String uri(String scheme, String secureScheme, String addresses) {
    String login = "";
    if (user != null) {
      login = Uris.escape(user.name()) + ":" + Uris.escape(user.password()) + "@";
    } else if (password != null) {
      login = ":" + Uris.escape(password) + "@";
    }
    return tls == null
        ? scheme + "://" + login + addresses
        : Uris.with(secureScheme + "://" + login + addresses, tls.clientOptions());
  }

  List<List<String>> directives(int port) {
    List<List<String>> directives = new ArrayList<>();
    directives.add(List.of("port", tls == null ? String.valueOf(port) : "0"));
    if (password != null) {
      directives.add(List.of("requirepass", password));
      directives.add(List.of("masterauth", password));
    }
    if (user != null) {
      List<String> line =
          new ArrayList<>(List.of("user", user.name(), "on", ">" + user.password()));
      line.addAll(user.rules());
      directives.add(line);
    }
    if (tls != null) {
      directives.add(List.of("tls-port", String.valueOf(port)));
      directives.add(List.of("tls-ca-cert-file", tls.certificates().caFile().toString()));
      directives.add(List.of("tls-cert-file", tls.certificates().serverCertFile().toString()));
      directives.add(List.of("tls-key-file", tls.certificates().serverKeyFile().toString()));
      directives.add(List.of("tls-auth-clients", tls.mutual() ? "yes" : "no"));
      directives.add(List.of("tls-replication", "yes"));
      directives.add(List.of("tls-cluster", "yes"));
    }
    return directives;
  }
}
