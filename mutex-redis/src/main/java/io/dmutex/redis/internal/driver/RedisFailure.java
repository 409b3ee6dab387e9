package io.dmutex.redis.internal.driver;

import io.dmutex.internal.lease.StoreFailure;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;

/** A failure of Redis, with the server's error code if it gave one. */
public final class RedisFailure extends StoreFailure {
  /** The code of an error reply that is not known here, as proxies and hosted services have. */
  public static final String UNKNOWN = "unknown";

  /** The code of a refusal to run a script that names no key. */
  public static final String KEYLESS = "keyless";

  /** The code of a TLS handshake that failed over a certificate. */
  public static final String CERTIFICATE = "certificate";

  /** What to do about a service that has several shards behind one address. */
  public static final String ONE_SLOT_ADVICE =
      "for shards behind one address, use redis:// or rediss:// with a hash tag in the prefix, as in"
          + " prefix={dmutex}:";

  private static final long serialVersionUID = 1;

  /** Inside a script, and on older servers, the code is not at the start. */
  private static final Pattern CODE =
      Pattern.compile(
          "\\b(MOVED|ASK|TRYAGAIN|NOSCRIPT|NOAUTH|WRONGPASS|OOM|READONLY|LOADING|BUSY"
              + "|MASTERDOWN|CLUSTERDOWN|NOREPLICAS|MISCONF|max number of clients)\\b");

  /** Refusals by an ACL. They may quote a key, which must not be taken for a code. */
  private static final Pattern NOT_PERMITTED =
      Pattern.compile("NOPERM|ACL failure|user executing the script");

  /** A script stopped at a key whose slot is moving or has moved. */
  private static final Pattern NOT_LOCAL =
      Pattern.compile(
          "non local key|cluster is down|during (?:slot|rehashing)", Pattern.CASE_INSENSITIVE);

  /** The other errors that waiting cannot mend. Whatever is not listed is tried again. */
  private static final Pattern FINAL =
      Pattern.compile(
          String.join(
              "|",
              "^DENIED |WRONGTYPE|password|DB index|No such master",
              // The command is missing, or switched off.
              "unknown (redis |sentinel )?(sub)?command|unsupported|not (supported|allowed)",
              "support disabled|invalid request|Protocol error|wrong number of arg",
              // The script is refused, or has met data that it cannot read.
              "bad lua script|user_script|Error (compiling|running) script"),
          Pattern.CASE_INSENSITIVE);

  private static final Pattern SEVERAL_SLOTS = Pattern.compile("CROSSSLOT|same slot");
  private static final Pattern NO_KEY =
      Pattern.compile("without any input keys|number of keys can't be negative or zero");

  private static final String INTERRUPTED = "interrupted";

  private final String code;

  private RedisFailure(Kind kind, String code, String message) {
    super(kind, message);
    this.code = code;
  }

  /** Returns a failure that the client itself noticed. */
  public static RedisFailure of(Kind kind, String message) {
    return new RedisFailure(kind, "", message);
  }

  /** Reads a server's error reply. */
  public static RedisFailure fromServer(String reply) {
    // A server that does not know a command quotes its arguments, which may be a password.
    String words = reply.replaceFirst("(?s),? with args beginning.*", "").strip();
    Matcher known = CODE.matcher(words);
    if (NOT_PERMITTED.matcher(words).find()) {
      return of(Kind.DENIED, words);
    }
    String code = known.find() ? known.group(1) : "";
    if (code.isEmpty() && NOT_LOCAL.matcher(words).find()) {
      return new RedisFailure(Kind.POSTPONED, INTERRUPTED, words);
    }
    return switch (code) {
      case "" -> withoutKnownCode(words);
      case "NOAUTH", "WRONGPASS" ->
          new RedisFailure(Kind.DENIED, code, "authentication failed (password or user): " + words);
      case "MOVED", "ASK", "TRYAGAIN", "NOSCRIPT" -> new RedisFailure(Kind.POSTPONED, code, words);
      default -> new RedisFailure(Kind.REFUSED, code, words);
    };
  }

  private static RedisFailure withoutKnownCode(String words) {
    if (SEVERAL_SLOTS.matcher(words).find()) {
      return of(
          Kind.DENIED,
          "the server needs all keys of a script in one slot. For a Redis Cluster, use"
              + " redis-cluster://; "
              + ONE_SLOT_ADVICE
              + " ("
              + words
              + ")");
    }
    if (NO_KEY.matcher(words).find()) {
      return new RedisFailure(Kind.DENIED, KEYLESS, words);
    }
    if (words.contains("using the KEYS array")) {
      return of(Kind.DENIED, words + " (turn off the proxy's script_check_enable)");
    }
    return FINAL.matcher(words).find()
        ? of(Kind.DENIED, words)
        : new RedisFailure(Kind.REFUSED, UNKNOWN, words);
  }

  /** Returns the failure for a cluster's node that was taken for a single server. */
  public static RedisFailure notACluster() {
    return of(Kind.DENIED, "the server is part of a Redis Cluster; use redis-cluster://");
  }

  /**
   * Reads a library's exception.
   *
   * @param serverError the class with which that library reports an error reply
   */
  public static RedisFailure from(Throwable thrown, Class<? extends Throwable> serverError) {
    Throwable root = thrown;
    boolean tls = false;
    boolean certificate = false;
    for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
      if (cause instanceof RedisFailure failure) {
        return failure;
      }
      if (serverError.isInstance(cause)) {
        return fromServer(wordsOf(cause));
      }
      if (cause instanceof UnknownHostException) {
        return of(Kind.REFUSED, "unknown host " + wordsOf(cause));
      }
      if (cause instanceof ConnectException) {
        return of(Kind.REFUSED, "could not connect: " + wordsOf(cause));
      }
      tls |= cause instanceof SSLException;
      certificate |= cause instanceof GeneralSecurityException;
      root = cause;
    }
    String words = wordsOf(root);
    return certificate || (tls && words.contains("fatal alert"))
        ? new RedisFailure(Kind.DENIED, CERTIFICATE, "TLS failed over a certificate: " + words)
        : of(Kind.UNANSWERED, (tls ? "TLS failed: " : "the connection failed: ") + words);
  }

  /** Tells whether a request that was sent may have had an effect. */
  public boolean mayHaveRun() {
    // A denial, too, may come from a command in the middle of the script. And a proxy may fail
    // a request that it has passed on.
    return kind() == Kind.UNANSWERED || kind() == Kind.DENIED || is(INTERRUPTED) || is(UNKNOWN);
  }

  /** Tells whether the server answered with this error code. */
  public boolean is(String errorCode) {
    return code.equals(errorCode);
  }

  /** Returns the same failure with another meaning. */
  public RedisFailure as(Kind other) {
    return new RedisFailure(other, "", getMessage());
  }

  /** Returns the same failure with more words around it. */
  public RedisFailure between(String before, String after) {
    return new RedisFailure(kind(), code, before + getMessage() + after);
  }

  private static String wordsOf(Throwable thrown) {
    return Objects.requireNonNullElse(thrown.getMessage(), thrown.getClass().getSimpleName());
  }
}
