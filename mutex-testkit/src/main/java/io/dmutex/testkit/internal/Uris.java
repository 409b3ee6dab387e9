package io.dmutex.testkit.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;

/** Writes parts of URIs. */
public final class Uris {
  private Uris() {}

  /** Appends options, which may be empty, to a URI that may have some already. */
  public static String with(String uri, String options) {
    return options.isEmpty() ? uri : uri + (uri.contains("?") ? "&" : "?") + options;
  }

  /** Escapes a user, a password or an option's value. */
  public static String escape(Object text) {
    return URLEncoder.encode(text.toString(), UTF_8).replace("+", "%20");
  }
}
