import io.dmutex.postgres.PostgresMutexBuilder;
import java.time.Duration;
import org.postgresql.ds.PGSimpleDataSource;

/** The builder looks for a HikariCP pool, and must work for those who do not have one. */
public final class UsePostgresBuilder {
  private UsePostgresBuilder() {}

  public static void main(String[] args) throws InterruptedException {
    if (UsePostgresBuilder.class.getResource("/com/zaxxer/hikari/HikariDataSource.class") != null) {
      throw new IllegalStateException("HikariCP is on the class path");
    }
    PGSimpleDataSource source = new PGSimpleDataSource();
    source.setUrl(args[0]);
    TakeLock.check(
        "through PostgresMutexBuilder, without HikariCP,",
        PostgresMutexBuilder.borrowDataSource(source).build(),
        PostgresMutexBuilder.fromUri(args[0]).timeout(Duration.ofSeconds(30)).build());
  }
}
