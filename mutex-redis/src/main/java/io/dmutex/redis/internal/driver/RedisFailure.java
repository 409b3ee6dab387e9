package io.dmutex.redis.internal.driver;

import java.net.ConnectException;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;

/** Why a request got no useful answer, in words that are fit for a user and hold no secret. */
public final class RedisFailure extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Inside a script, and on older servers, the code is not at the start. */
  private static final Pattern CODE =
      Pattern.compile(
          "\\b(MOVED|ASK|TRYAGAIN|NOSCRIPT|CROSSSLOT|NOAUTH|WRONGPASS|OOM|READONLY|LOADING|BUSY"
              + "|MASTERDOWN|CLUSTERDOWN|NOREPLICAS|MISCONF|max number of clients)\\b");

  /** Refusals by an ACL. They may quote a key, which must not be taken for a code. */
  private static final Pattern NOT_PERMITTED = Pattern.compile("NOPERM|ACL failure");

  /** Any other code of its own, as proxies and managed services have, is taken to pass. */
  private static final Pattern PASSING = Pattern.compile("(?!ERR |WRONGTYPE |DENIED )[A-Z]{3,} ");

  /** What a failure means for the next try. */
  public enum Kind {
    /** Waiting will not help: a wrong password, a denied command, a bad certificate. */
    DENIED,
    /** The request did not run, and this may pass: no connection, a full or read-only server. */
    REFUSED,
    /** The request did not run, but will soon: its keys are moving between servers. */
    POSTPONED,
    /** No answer came, so the request may have run. */
    UNANSWERED
  }

  private final Kind kind;
  private final String code;

  private RedisFailure(Kind kind, String code, String message) {
    super(message, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
    this.kind = kind;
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
    return switch (code) {
      case "" -> of(PASSING.matcher(words).lookingAt() ? Kind.REFUSED : Kind.DENIED, words);
      case "NOAUTH", "WRONGPASS" ->
          new RedisFailure(Kind.DENIED, code, "authentication failed (password or user): " + words);
      case "CROSSSLOT" -> notACluster();
      case "MOVED", "ASK", "TRYAGAIN", "NOSCRIPT" -> new RedisFailure(Kind.POSTPONED, code, words);
      default -> new RedisFailure(Kind.REFUSED, code, words);
    };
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
        ? of(Kind.DENIED, "TLS failed over a certificate: " + words)
        : of(Kind.UNANSWERED, (tls ? "TLS failed: " : "the connection failed: ") + words);
  }

  /** Returns what this means for the next try. */
  public Kind kind() {
    return kind;
  }

  /** Tells whether the server answered with this error code. */
  public boolean is(String errorCode) {
    return code.equals(errorCode);
  }

  /**
   * Tells whether to stop trying.
   *
   * @param patient whether the caller rides out outages
   * @param failures how often in a row its request has failed, this time included
   */
  public boolean isFinal(boolean patient, int failures) {
    // The first refusal may come from a connection or a primary that was already out of date.
    return kind == Kind.DENIED || (!patient && kind == Kind.REFUSED && failures > 1);
  }

  /** Returns the same failure with another meaning. */
  public RedisFailure as(Kind other) {
    return new RedisFailure(other, "", getMessage());
  }

  /** Returns the same failure with more words around it. */
  public RedisFailure between(String before, String after) {
    return new RedisFailure(kind, code, before + getMessage() + after);
  }

  @Override
  public String getMessage() {
    return Objects.requireNonNull(super.getMessage());
  }

  private static String wordsOf(Throwable thrown) {
    return Objects.requireNonNullElse(thrown.getMessage(), thrown.getClass().getSimpleName());
  }
}
