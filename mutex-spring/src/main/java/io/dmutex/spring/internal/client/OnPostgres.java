package io.dmutex.spring.internal.client;

import io.dmutex.MutexClient;
import io.dmutex.postgres.PostgresMutexBuilder;
import io.dmutex.postgres.internal.PostgresLocks;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.util.ClassUtils;

/** Locks in the PostgreSQL that the application's data source reaches. */
final class OnPostgres {
  private static final boolean HAS_SPRING_JDBC =
      ClassUtils.isPresent(
          "org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource",
          OnPostgres.class.getClassLoader());

  private OnPostgres() {}

  /**
   * Tells whether the bean leads to PostgreSQL.
   *
   * @throws IllegalStateException if that is not known, or may differ from call to call
   */
  static boolean accepts(String name, Object bean) {
    DataSource source = (DataSource) bean;
    try {
      if (HAS_SPRING_JDBC && source.isWrapperFor(AbstractRoutingDataSource.class)) {
        throw new IllegalStateException(refusal(name, "it routes between several"));
      }
      return PostgresLocks.isPostgres(source);
    } catch (SQLException e) {
      throw new IllegalStateException(refusal(name, "it does not answer"), e);
    }
  }

  static MutexClient connect(Object source, Environment environment) {
    PostgresMutexBuilder builder = PostgresMutexBuilder.borrowDataSource((DataSource) source);
    new CommonSettings(builder::lease, builder::timeout, builder::restartWait, builder::tokenFloor)
        .fillFrom(environment);
    Property.POSTGRES_SCHEMA.read(environment, builder::schema);
    Property.POSTGRES_FENCE_TIMEOUT.read(
        environment, text -> builder.fenceTimeout(Property.nonNegative("the value", text)));
    return builder.build();
  }

  private static String refusal(String name, String because) {
    return ("dmutex cannot tell which database the bean '%s' leads to: %s. Set dmutex.uri, as in"
            + " dmutex.uri=postgresql://app@localhost:5432/shop")
        .formatted(name, because);
  }
}
