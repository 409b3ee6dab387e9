package io.dmutex.redis.internal.driver;

import io.dmutex.internal.config.Address;
import io.dmutex.redis.internal.config.Endpoint;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Lets a cluster's node that announces an IP address show a certificate for a host in the URI
 * instead. Hosted clusters have one certificate, which names only the host that they hand out.
 */
public record SeedNamesDriver(Driver driver, List<Address> seeds) implements Driver {
  @Override
  public Connection connect(Endpoint endpoint, Runnable onClosed) {
    return open(endpoint, named -> driver.connect(named, onClosed));
  }

  @Override
  public Closer subscribe(
      Endpoint endpoint, List<byte[]> channels, Consumer<byte[]> onMessage, Runnable onClosed) {
    return open(endpoint, named -> driver.subscribe(named, channels, onMessage, onClosed));
  }

  @Override
  public int slotOf(byte[] key) {
    return driver.slotOf(key);
  }

  @Override
  public void close() {
    driver.close();
  }

  private <T> T open(Endpoint endpoint, Function<Endpoint, T> dial) {
    try {
      return dial.apply(endpoint);
    } catch (RedisFailure failure) {
      if (!failure.is(RedisFailure.CERTIFICATE) || !endpoint.address().isNumeric()) {
        throw failure;
      }
      for (String host : seedNames()) {
        try {
          return dial.apply(endpoint.certifiedAs(host));
        } catch (RedisFailure next) {
          if (!next.is(RedisFailure.CERTIFICATE)) {
            throw next;
          }
        }
      }
      throw failure;
    }
  }

  private List<String> seedNames() {
    return seeds.stream().filter(seed -> !seed.isNumeric()).map(Address::host).distinct().toList();
  }
}
