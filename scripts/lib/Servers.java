import io.dmutex.testkit.proxy.Ports;
import io.dmutex.testkit.server.PostgresServer;
import io.dmutex.testkit.server.RedisServer;
import io.dmutex.testkit.server.ZooKeeperServer;
import java.io.IOException;

/** Prints the servers' URIs and two free addresses, and serves until its input ends. */
public final class Servers {
  private Servers() {}

  public static void main(String[] args) throws IOException {
    try (RedisServer redis = RedisServer.start();
        ZooKeeperServer zooKeeper = ZooKeeperServer.start();
        PostgresServer postgres = PostgresServer.start()) {
      System.out.printf(
          "ready %s %s %s %s %s%n",
          redis.uri(), zooKeeper.uri(), postgres.jdbcUrl(), freeAddress(), freeAddress());
      System.in.readAllBytes();
    }
  }

  private static String freeAddress() {
    return Ports.LOOPBACK + ":" + Ports.free();
  }
}
