import io.dmutex.testkit.proxy.Ports;
import io.dmutex.testkit.server.PostgresServer;
import io.dmutex.testkit.server.RedisServer;
import io.dmutex.testkit.server.ZooKeeperServer;
import java.io.IOException;

/** Prints the addresses of three servers and two free ports. Runs until its input ends. */
final class Servers {
  public static void main(String[] arguments) throws IOException {
    try (RedisServer redis = RedisServer.startLocal();
        ZooKeeperServer zooKeeper = ZooKeeperServer.startLocal();
        PostgresServer postgres = PostgresServer.startLocal()) {
      System.out.println(
          String.join(
              " ", redis.address(), zooKeeper.address(), postgres.jdbcUrl(), free(), free()));
      System.in.readAllBytes();
    }
  }

  private static String free() {
    return Ports.LOOPBACK + ":" + Ports.free();
  }
}
