package io.dmutex.redis.internal.topology;

import io.dmutex.internal.config.Address;
import io.dmutex.redis.internal.transport.Topology;
import java.util.Map;

/** One server that has every key. */
public record FixedServer(Address address) implements Topology {
  @Override
  public void start(Listener listener) {
    listener.surveyed();
  }

  @Override
  public Address primaryOf(int slot) {
    return address;
  }

  @Override
  public Map<Address, Integer> primaries() {
    return Map.of(address, 0);
  }
}
