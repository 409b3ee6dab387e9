package io.dmutex.internal.config;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A host and port, not yet resolved.
 *
 * @param host a name or an IP address, in lower case and without brackets
 * @param port 1 to 65535
 */
public record Address(String host, int port) {
  /** As a default port: the text must give one. */
  public static final int PORT_REQUIRED = -1;

  private static final Pattern FORM =
      Pattern.compile("(?:\\[([0-9a-f:.]+(?:%[\\w.-]+)?)]|([\\w.-]{1,253}))(?::(.*))?");
  private static final Pattern LOOPBACK =
      Pattern.compile("localhost\\.?|127(\\.\\d{1,3}){3}|::1|(0:){7}1");

  /**
   * Reads {@code host}, {@code host:port} or {@code [v6]:port}.
   *
   * @throws IllegalArgumentException if the text is none of those
   */
  public static Address parse(String text, int defaultPort) {
    // Bad text is never quoted: with a missing '@' it is "user:password".
    Matcher form = FORM.matcher(text.strip().toLowerCase(Locale.ROOT));
    if (!form.matches()) {
      throw new IllegalArgumentException(
          "A host must be written as host or host:port, and an IPv6 address as [::1]:port");
    }
    String host = form.group(1) != null ? form.group(1) : form.group(2);
    String digits = form.group(3);
    if (digits == null) {
      if (defaultPort == PORT_REQUIRED) {
        throw new IllegalArgumentException("The host " + host + " needs a port, as in host:7001");
      }
      return new Address(host, defaultPort);
    }
    int port = digits.matches("[0-9]{1,5}") ? Integer.parseInt(digits) : 0;
    if (port < 1 || port > 65535) {
      throw new IllegalArgumentException(
          "The port of host " + host + " must be a number from 1 to 65535");
    }
    return new Address(host, port);
  }

  /** Tells whether the host is this machine, going by how it is written and by no name server. */
  public boolean isLoopback() {
    return LOOPBACK.matcher(host).matches();
  }

  /** Tells whether the host is an IP address rather than a name. */
  public boolean isNumeric() {
    return host.contains(":") || host.matches("[0-9.]+");
  }

  @Override
  public String toString() {
    return (host.contains(":") || host.contains("%") ? "[" + host + "]" : host) + ":" + port;
  }
}
