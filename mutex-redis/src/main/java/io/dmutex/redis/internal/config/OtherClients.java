package io.dmutex.redis.internal.config;

import io.dmutex.internal.config.MutexUri;
import io.dmutex.redis.internal.config.Deployment.Shape;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Reads what a URI that was written for Lettuce or Jedis says, in this library's own options. */
final class OtherClients {
  /** They say how those clients present themselves, which changes no lock. */
  private static final List<String> IGNORED = List.of("libraryname", "libraryversion", "protocol");

  private static final String VERIFY_PEER = "verifypeer";

  private OtherClients() {}

  /**
   * Returns the URI with our names for its options, and refuses all that it has beside those.
   *
   * @param secure whether the scheme asks for TLS
   */
  static MutexUri translate(MutexUri written, Shape shape, boolean secure, List<String> ours) {
    MutexUri uri =
        withMaster(written, shape)
            .withAlias("db", "database")
            .withAlias("clientname", "client-name")
            .withAlias("ssl", "tls");
    // A message lists the valid options, and should not recommend these.
    Stream<String> theirs =
        Stream.concat(IGNORED.stream(), Stream.of(VERIFY_PEER))
            .filter(name -> uri.option(name).isPresent());
    uri.allowOptions(Stream.concat(ours.stream(), theirs).toArray(String[]::new));
    refuseSemicolons(uri);
    return withVerification(uri, secure);
  }

  private static MutexUri withMaster(MutexUri uri, Shape shape) {
    if (shape == Shape.SENTINEL) {
      return uri.withFragmentAs("master").withAlias("sentinelmasterid", "master");
    }
    if ((uri.authority() + uri.path()).contains("#")) {
      throw new IllegalArgumentException(
          "A '#' after the host names a master, which only redis-sentinel:// has");
    }
    return uri;
  }

  /** Lettuce also joins options with ';'. A database hidden behind one would be missed. */
  private static void refuseSemicolons(MutexUri uri) {
    Stream.concat(IGNORED.stream(), Stream.of("client-name", "master", "database", "timeout"))
        .filter(name -> uri.option(name).orElse("").matches("(?s).*;.*=.*"))
        .findFirst()
        .ifPresent(
            name -> {
              throw new IllegalArgumentException(
                  "The option " + name + " is followed by ';'. Join options with '&'");
            });
  }

  private static MutexUri withVerification(MutexUri uri, boolean secure) {
    String mode = uri.option(VERIFY_PEER).map(text -> text.toUpperCase(Locale.ROOT)).orElse(null);
    if (mode == null) {
      return uri;
    }
    if (!mode.equals("FULL") && !mode.equals("CA")) {
      throw new IllegalArgumentException(
          "verifyPeer must be FULL or CA, since a certificate is always verified. To trust a"
              + " self-signed one, give it as ca-file");
    }
    // Lettuce would stay in plain text, and verify-hostname would turn TLS on.
    if (!secure && !uri.flag("tls", false)) {
      throw new IllegalArgumentException("verifyPeer needs a scheme with TLS, such as rediss://");
    }
    boolean full = mode.equals("FULL");
    if (uri.flag("verify-hostname", full) != full) {
      throw new IllegalArgumentException("verifyPeer and verify-hostname disagree; keep one");
    }
    return uri.withOption("verify-hostname", Boolean.toString(full));
  }
}
