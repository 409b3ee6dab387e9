/** Locks that need no server. */
module io.dmutex.peer {
  requires transitive io.dmutex;
  requires io.netty.buffer;
  requires io.netty.codec;
  requires io.netty.common;
  requires io.netty.handler;
  requires io.netty.transport;
  requires org.slf4j;

  exports io.dmutex.peer;

  provides io.dmutex.spi.BackendProvider with
      io.dmutex.peer.internal.PeerProvider;
}
