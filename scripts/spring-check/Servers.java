import io.dmutex.testkit.proxy.Ports;
import io.dmutex.testkit.server.RedisServer;
import io.dmutex.testkit.server.ZooKeeperServer;
import java.io.IOException;

/** Prints the addresses of a Redis, a ZooKeeper and two free ports. Runs until its input ends. */
final class Servers {
  public static void main(String[] arguments) throws IOException {
    try (RedisServer redis = RedisServer.startLocal();
        ZooKeeperServer zooKeeper = ZooKeeperServer.startLocal()) {
      System.out.println(String.join(" ", redis.address(), zooKeeper.address(), free(), free()));
      System.in.readAllBytes();
    }
  }

  private static String free() {
    return Ports.LOOPBACK + ":" + Ports.free();
  }
}
