package io.dmutex.comparison.subject;

import io.dmutex.MutexClient;
import io.dmutex.MutexUnavailableException;
import io.dmutex.internal.MutexClients;
import io.dmutex.internal.config.Address;
import io.dmutex.internal.config.MutexUri;

/** A dmutex client that is a member of a group. */
public final class MemberLocks extends DmutexLocks {
  private final MutexUri uri;

  MemberLocks(String uri) {
    this(MutexClient.connect(uri), uri);
  }

  /** Takes over a client that was opened with that URI. */
  public MemberLocks(MutexClient client, String uri) {
    super(client);
    this.uri = MutexUri.parse(uri);
  }

  /** Waits for the whole group, since a majority would grant with fewer messages. */
  @Override
  public void awaitReady() throws InterruptedException {
    String everyone = uri.addresses(Address.PORT_REQUIRED).size() + " of ";
    do {
      super.awaitReady();
    } while (!finding("members").startsWith(everyone));
  }

  @Override
  public boolean leads() {
    return finding("leader").equals(uri.option("self").orElseThrow());
  }

  private String finding(String topic) {
    try {
      return MutexClients.check(client()).stream()
          .filter(finding -> finding.topic().equals(topic))
          .findFirst()
          .orElseThrow()
          .detail();
    } catch (MutexUnavailableException betweenViews) {
      return "";
    }
  }
}
