package io.dmutex.testkit.server;

import io.dmutex.testkit.tls.Certificates;

/** A server's certificates, and whether it asks clients for theirs. */
record ServerTls(Certificates certificates, boolean mutual) {
  String clientOptions() {
    return mutual ? certificates.mutualOptions() : certificates.trustOptions();
  }
}
