/**
 * The lock API. Its backends are services, and only they and the starter see what lies below it.
 */
@SuppressWarnings("module") // The modules that it exports to are built after it.
module io.dmutex {
  requires static transitive org.jspecify;
  requires org.slf4j;

  exports io.dmutex;
  exports io.dmutex.internal to
      io.dmutex.peer,
      io.dmutex.postgres,
      io.dmutex.redis,
      io.dmutex.spring,
      io.dmutex.testkit.fake,
      io.dmutex.zookeeper;
  exports io.dmutex.internal.concurrent to
      io.dmutex.peer,
      io.dmutex.postgres,
      io.dmutex.redis,
      io.dmutex.spring,
      io.dmutex.testkit.fake,
      io.dmutex.zookeeper;
  exports io.dmutex.internal.config to
      io.dmutex.peer,
      io.dmutex.postgres,
      io.dmutex.redis,
      io.dmutex.spring,
      io.dmutex.testkit.fake,
      io.dmutex.zookeeper;
  exports io.dmutex.internal.engine to
      io.dmutex.spring;
  exports io.dmutex.internal.lease to
      io.dmutex.postgres,
      io.dmutex.redis;
  exports io.dmutex.internal.text to
      io.dmutex.peer,
      io.dmutex.postgres,
      io.dmutex.redis,
      io.dmutex.spring,
      io.dmutex.testkit.fake,
      io.dmutex.zookeeper;
  exports io.dmutex.spi to
      io.dmutex.peer,
      io.dmutex.postgres,
      io.dmutex.redis,
      io.dmutex.spring,
      io.dmutex.testkit.fake,
      io.dmutex.zookeeper;

  uses io.dmutex.spi.BackendProvider;

  provides io.dmutex.spi.BackendProvider with
      io.dmutex.internal.memory.MemoryProvider;
}
