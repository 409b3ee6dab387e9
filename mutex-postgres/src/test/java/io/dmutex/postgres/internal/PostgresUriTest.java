package io.dmutex.postgres.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.internal.config.MutexUri;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PostgresUriTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          jdbc:postgresql:orders            | [localhost:5432]     | orders
          jdbc:postgresql:/                 | [localhost:5432]     | ''
          postgresql:///orders              | [localhost:5432]     | orders
          postgres://a,[::1]:6432/my%20shop | [a:5432, [::1]:6432] | my shop
          """)
  void whatIsLeftOutHasTheDriversDefault(String text, String addresses, String database) {
    PostgresUri uri = PostgresUri.of(MutexUri.parse(text));

    assertThat(uri.addresses).hasToString(addresses);
    assertThat(uri.databaseName).isEqualTo(database);
  }
}
