package io.dmutex.comparison.faults.worker;

import io.dmutex.MutexClient;
import io.dmutex.internal.MutexClients;
import io.dmutex.internal.config.Address;
import io.dmutex.internal.config.MutexUri;
import io.dmutex.peer.internal.PeerBackend;
import java.util.Map;

/** A native client that dials each member through a proxy, while all keep the same list. */
final class DetouredClient {
  private DetouredClient() {}

  static MutexClient connect(String uri, Map<Integer, Integer> detours) {
    return MutexClients.of(
        PeerBackend.open(
            MutexUri.parse(uri),
            member ->
                new Address(member.host(), detours.getOrDefault(member.port(), member.port()))));
  }
}
