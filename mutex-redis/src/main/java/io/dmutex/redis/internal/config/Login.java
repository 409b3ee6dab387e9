package io.dmutex.redis.internal.config;

import org.jspecify.annotations.Nullable;

/** What a new connection presents, and the database it then selects. */
public record Login(@Nullable String user, @Nullable String password, int database) {
  /** No password, and database 0. */
  public static final Login NONE = new Login(null, null, 0);

  @Override
  public String toString() {
    return "Login[user=" + user + ", database=" + database + "]";
  }
}
