package io.dmutex.internal.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.internal.text.Names;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A URI of the form {@code scheme://[user:password@]host[:port],.../path?option=value&...}. {@link
 * java.net.URI} cannot read host lists, and quotes passwords in its errors.
 *
 * <p>Bad input is an {@link IllegalArgumentException} that quotes nothing that might be a secret.
 */
public final class MutexUri {
  private static final int MAX_LENGTH = 16_384;
  private static final Pattern FORM =
      Pattern.compile(
          "(?<scheme>(?i:jdbc:)?[A-Za-z][A-Za-z0-9+.-]*)://(?:(?<credentials>[^/?]*)@)?"
              + "(?<authority>[^/?]*)(?<path>[^?]*)(?:\\?(?<query>.*))?",
          Pattern.DOTALL);
  private static final Pattern JDBC_WITHOUT_HOST = Pattern.compile("(?i)^(jdbc:\\w+:)(?!//)/?");

  private static final Pattern FRAGMENT = Pattern.compile("#([^?&]*)");
  private static final Pattern IN_A_SECRET = Pattern.compile("(?is).*(password|secret)\\s*=[^&]*");

  private final String scheme;
  private final @Nullable String credentials;
  private final String authority;
  private final String path;
  private final String decodedPath;
  private final String query;
  private final Map<String, String> options = new LinkedHashMap<>();
  private final Set<String> givenTwice = new HashSet<>();

  /** Takes the parts as they are written, with their escapes. */
  private MutexUri(
      String scheme, @Nullable String credentials, String authority, String path, String query) {
    this.scheme = scheme;
    this.credentials = credentials;
    this.authority = authority.strip();
    this.path = withoutOuterSlashes(path.strip());
    this.query = query;
    decodedPath = decode(this.path, "The URI's path");
    readOptions();
  }

  /** Splits a URI into its parts. */
  public static MutexUri parse(@Nullable String uri) {
    if (uri != null && uri.length() > MAX_LENGTH) {
      throw new IllegalArgumentException("The URI is longer than " + MAX_LENGTH + " characters");
    }
    Matcher form = FORM.matcher(uri == null ? "" : fromJdbc(uri.strip()));
    if (!form.matches()) {
      throw new IllegalArgumentException(
          "The URI must start with a scheme, as in redis://localhost:6379 or memory://test");
    }
    if (form.group("path").contains("@")) {
      throw strayAtSign();
    }
    return new MutexUri(
        form.group("scheme").toLowerCase(Locale.ROOT),
        form.group("credentials"),
        form.group("authority"),
        form.group("path"),
        Objects.requireNonNullElse(form.group("query"), ""));
  }

  /** Returns a copy with one more option. */
  public MutexUri withOption(String name, String value) {
    return new MutexUri(
        scheme, credentials, authority, path, query + "&" + name + "=" + encode(value));
  }

  /** Returns a copy with another {@link #path}, which is taken as it is. */
  public MutexUri withPath(String other) {
    return new MutexUri(scheme, credentials, authority, encode(other), query);
  }

  /** Returns a copy in which an option that is written as {@code alias} has that name. */
  public MutexUri withAlias(String alias, String name) {
    String renamed = query.replaceAll("(?i)(?<=^|&)\\s*" + alias + "\\s*(?=[=&]|$)", name);
    return new MutexUri(scheme, credentials, authority, path, renamed);
  }

  /**
   * Returns a copy in which {@code #value} has become that option. A '#' in an option's value stays
   * text if the URI has that option already, and always does in a secret.
   */
  public MutexUri withFragmentAs(String name) {
    String rest = authority + "/" + path + "?" + query;
    Matcher fragment = FRAGMENT.matcher(rest);
    if (!fragment.find()) {
      return this;
    }
    String before = rest.substring(0, fragment.start());
    if (before.contains("?")
        && (options.containsKey(name) || IN_A_SECRET.matcher(before).matches())) {
      return this;
    }
    String[] parts = (before + rest.substring(fragment.end())).split("\\?", 2);
    String[] place = (parts[0] + "/").split("/", 2);
    String value = withoutOuterSlashes(fragment.group(1).strip());
    if (value.contains("=") || (!before.contains("?") && rest.startsWith("&", fragment.end()))) {
      throw new IllegalArgumentException("The URI's options must begin with '?', not follow '#'");
    }
    return new MutexUri(
        scheme, credentials, place[0], place[1], parts[1] + "&" + name + "=" + value);
  }

  /** Returns the scheme, in lower case. That of a JDBC URL begins with {@code jdbc:}. */
  public String scheme() {
    return scheme;
  }

  /** Returns the user, unless it is absent or empty. */
  public Optional<String> user() {
    return credential(0, "The URI's user");
  }

  /**
   * Returns the password, from the URI or its {@code password-file}, unless it is absent or empty.
   */
  public Optional<String> password() {
    return rotatingPassword().map(RotatingSecret::current);
  }

  /** Returns the {@link #password} in the form that a connection needs: always the latest. */
  public Optional<RotatingSecret> rotatingPassword() {
    return orFromFile(credential(1, "The URI's password"), "password");
  }

  /** Tells whether one word stands before the '@'. Some servers' own URIs mean a user by that. */
  public boolean hasOneWordLogin() {
    return credentials != null && !credentials.contains(":");
  }

  /** Returns the option, or the latest content of the file that {@code NAME-file} names. */
  public Optional<RotatingSecret> rotatingSecret(String name) {
    return orFromFile(option(name).filter(value -> !value.isEmpty()), name);
  }

  /** Returns the text between the credentials and the path. */
  public String authority() {
    return decode(authority, "The URI's host");
  }

  /** Returns the one or more hosts, in the order given. */
  public List<Address> addresses(int defaultPort) {
    List<Address> addresses =
        Arrays.stream(authority().split(",", -1))
            .filter(host -> !host.isBlank())
            .map(host -> Address.parse(host, defaultPort))
            .toList();
    if (addresses.isEmpty()) {
      throw new IllegalArgumentException("The " + scheme + ":// URI names no host");
    }
    return addresses;
  }

  /** Returns the path without slashes at either end; empty if there is none. */
  public String path() {
    return decodedPath;
  }

  /** Refuses every option but these and the ones that all backends take. Call it first. */
  public void allowOptions(String... names) {
    Set<String> valid = new TreeSet<>(List.of(names));
    valid.addAll(ClientSettings.COMMON_OPTIONS);
    String previous = "";
    for (String name : options.keySet()) {
      if (!valid.contains(name)) {
        throw new IllegalArgumentException(
            "Unknown option %s in the %s:// URI; valid options: %s"
                .formatted(describeUnknown(name, previous), scheme, String.join(", ", valid)));
      }
      if (givenTwice.contains(name)) {
        throw new IllegalArgumentException(
            "The URI gives the option " + Names.quote(name) + " two different values");
      }
      previous = name;
    }
  }

  /** Returns an option's value, which may be an empty string. The name is in lower case. */
  public Optional<String> option(String name) {
    return Optional.ofNullable(options.get(name));
  }

  /** Returns a yes-or-no option. Its name alone means yes. */
  public boolean flag(String name, boolean otherwise) {
    String value = options.get(name);
    if (value == null) {
      return otherwise;
    }
    return switch (value.toLowerCase(Locale.ROOT)) {
      case "", "true", "yes", "on", "1" -> true;
      case "false", "no", "off", "0" -> false;
      default -> throw new IllegalArgumentException(name + " must be true or false");
    };
  }

  /** Returns the options that are the same for every backend, or their defaults. */
  public ClientSettings settings() {
    return ClientSettings.read(this::option);
  }

  /** Shows the scheme alone, since any other part may hold a misplaced secret. */
  @Override
  public String toString() {
    return scheme + "://...";
  }

  /** Quotes the name only if it cannot be a piece of a secret that lacks its escapes. */
  private String describeUnknown(String name, String previous) {
    if (previous.endsWith("-file")) {
      OptionFiles.requireExisting(previous, options.getOrDefault(previous, ""));
    }
    if (previous.endsWith("secret") || previous.endsWith("password")) {
      return "after " + previous + " (write '&' in a value as %26)";
    }
    if (query.contains("@")) {
      return "beside an '@' (write '?' in a password as %3F)";
    }
    return name.matches("[\\w.-]*") ? Names.quote(name) : "that is not written as name=value";
  }

  /** One word before the '@' is the password, unless a file gives that. */
  private Optional<String> credential(int part, String what) {
    String text = credentials == null ? "" : credentials;
    if (!text.contains(":")) {
      text = options.containsKey("password-file") ? text + ":" : ":" + text;
    }
    return Optional.of(decode(text.split(":", 2)[part], what)).filter(word -> !word.isEmpty());
  }

  private Optional<RotatingSecret> orFromFile(Optional<String> given, String name) {
    String option = name + "-file";
    String file = options.get(option);
    if (file == null) {
      return given.map(RotatingSecret::fixed);
    }
    if (given.isPresent()) {
      throw new IllegalArgumentException("The URI has both a " + name + " and a " + option);
    }
    return Optional.of(RotatingSecret.inFile(option, file));
  }

  private void readOptions() {
    for (String pair : query.split("&", -1)) {
      if (pair.isBlank()) {
        continue;
      }
      String[] parts = pair.split("=", 2);
      String name = parts[0].strip().toLowerCase(Locale.ROOT);
      if (name.contains("@")) {
        throw strayAtSign();
      }
      String value = parts.length == 1 ? "" : decode(parts[1].strip(), "An option in the URI");
      String earlier = options.put(name, value);
      if (earlier != null && !earlier.equals(value)) {
        givenTwice.add(name);
      }
    }
  }

  /** A JDBC URL may lack its host, and in its options a '+' is a space. */
  private static String fromJdbc(String uri) {
    if (!uri.regionMatches(/* ignoreCase= */ true, 0, "jdbc:", 0, 5)) {
      return uri;
    }
    String[] parts = JDBC_WITHOUT_HOST.matcher(uri).replaceFirst("$1///").split("\\?", 2);
    return parts.length == 1 ? parts[0] : parts[0] + "?" + parts[1].replace("+", "%20");
  }

  private static String withoutOuterSlashes(String path) {
    int start = 0;
    int end = path.length();
    while (start < end && path.charAt(start) == '/') {
      start++;
    }
    while (start < end && path.charAt(end - 1) == '/') {
      end--;
    }
    return path.substring(start, end);
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  private static String decode(String text, String what) {
    try {
      return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException quotesTheText) {
      throw new IllegalArgumentException(
          what + " has a '%' that starts no escape; write it as %25");
    }
  }

  private static IllegalArgumentException strayAtSign() {
    return new IllegalArgumentException(
        "The URI has an '@' after its host. In a password, write '/' as %2F and '?' as %3F;"
            + " elsewhere, write '@' as %40");
  }
}
