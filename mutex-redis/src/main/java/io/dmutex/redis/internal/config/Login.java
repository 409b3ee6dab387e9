package io.dmutex.redis.internal.config;

import io.dmutex.internal.config.RotatingSecret;
import org.jspecify.annotations.Nullable;

/** What a new connection presents, the database it then selects, and the name it takes. */
public record Login(
    @Nullable String user,
    @Nullable RotatingSecret password,
    int database,
    @Nullable String clientName) {
  /** No password, and database 0. */
  public static final Login NONE = new Login(null, null, 0, null);

  /** Returns the password for a new connection, which is empty if there is none. May block. */
  public String currentPassword() {
    return password == null ? "" : password.current();
  }

  @Override
  public String toString() {
    return "Login[user=" + user + ", database=" + database + "]";
  }
}
