package io.dmutex.postgres.internal;

import io.dmutex.internal.lease.StoreFailure;
import io.dmutex.internal.lease.StoreFailure.Kind;
import java.io.IOException;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.regex.Pattern;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Says what the driver's exceptions mean for a request, in words without secrets. */
final class SqlFailures {
  /** The SQL state of this module's own refusals that waiting will not cure. */
  static final String DENIED = "28000";

  /** The SQL state with which this module refuses a standby. */
  static final String STANDBY = "25006";

  /** A bad login, option or database; a lack of rights, bad SQL, or a refusal by schema.sql. */
  private static final Pattern DENIAL_STATES =
      Pattern.compile("28...|08004|22023|3D000|42501|42601|42939|P0001");

  /** Refusals that the driver and PgBouncer report under the state of a broken connection. */
  private static final Pattern DENIAL_WORDS =
      Pattern.compile(
          "authentication failed|no such (database|user)|could not be verified"
              + "|Invalid sslmode|Could not (open|read) SSL");

  /** A missing schema, table or function, a deadlock, a lock time-out, a cancelled statement. */
  private static final Pattern PASSING_STATES =
      Pattern.compile("3F000|42P01|42883|40...|55P03|57014");

  private SqlFailures() {}

  static boolean isDenial(SQLException e) {
    for (Throwable cause = e; cause != null; cause = cause.getCause()) {
      if (cause instanceof GeneralSecurityException) {
        return true;
      }
    }
    return DENIAL_STATES.matcher(stateOf(e)).matches() || DENIAL_WORDS.matcher(reason(e)).find();
  }

  static boolean isStandby(SQLException e) {
    return stateOf(e).equals(STANDBY);
  }

  /** Tells whether a call may have been committed all the same. */
  static boolean mayHaveRun(SQLException e) {
    return stateOf(e).matches("08...|57P..|");
  }

  static StoreFailure ofConnecting(SQLException e) {
    return new StoreFailure(isDenial(e) ? Kind.DENIED : Kind.REFUSED, reason(e));
  }

  static StoreFailure ofCall(SQLException e) {
    if (PASSING_STATES.matcher(stateOf(e)).matches()) {
      return new StoreFailure(Kind.POSTPONED, reason(e));
    }
    return mayHaveRun(e) ? new StoreFailure(Kind.UNANSWERED, reason(e)) : ofConnecting(e);
  }

  static String reason(SQLException e) {
    ServerErrorMessage server = e instanceof PSQLException own ? own.getServerErrorMessage() : null;
    Throwable cause = e.getCause();
    String text;
    if (server != null) {
      text = server.getMessage();
    } else if (cause instanceof UnknownHostException) {
      text = "the host " + cause.getMessage() + " is unknown";
    } else if (cause instanceof IOException && !String.valueOf(e.getMessage()).contains("SSL")) {
      text = Objects.requireNonNullElse(cause.getMessage(), "the connection was closed");
    } else {
      text = e.getMessage();
    }
    // A driver or a pool may quote a URL.
    return String.valueOf(text).replaceAll("(?s)jdbc:.*", "jdbc:...");
  }

  static String stateOf(SQLException e) {
    return Objects.requireNonNullElse(e.getSQLState(), "");
  }
}
