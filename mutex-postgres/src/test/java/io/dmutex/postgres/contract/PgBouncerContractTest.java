package io.dmutex.postgres.contract;

import io.dmutex.contract.Harness;
import io.dmutex.contract.MutexContract;
import io.dmutex.testkit.server.PgBouncer;
import io.dmutex.testkit.server.PostgresServer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated
@Tag("versions")
class PgBouncerContractTest extends MutexContract {
  @Override
  protected Harness startHarness() {
    PostgresServer server = PostgresServer.start();
    return new PostgresHarness(server, PgBouncer.start(server));
  }
}
