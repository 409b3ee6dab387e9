/** Locks without a server, which fail when a test says so. */
module io.dmutex.testkit.fake {
  requires transitive io.dmutex;

  exports io.dmutex.testkit.fake;

  provides io.dmutex.spi.BackendProvider with
      io.dmutex.testkit.fake.internal.FakeProvider;
}
