package io.dmutex.peer.internal.net;

import io.dmutex.peer.Group;
import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.peer.internal.wire.Wire;
import io.dmutex.spi.Address;
import io.dmutex.testkit.proxy.Ports;
import io.netty.buffer.Unpooled;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketException;

/** A plain socket on which a test sends what it likes. */
final class RawPeer implements AutoCloseable {
  private final Socket socket;

  RawPeer(Address member) throws IOException {
    this(new Socket());
    socket.connect(Ports.loopback(member.port()));
  }

  RawPeer(Socket socket) throws IOException {
    this.socket = socket;
    socket.setSoTimeout((int) Group.PATIENCE.toMillis());
  }

  void send(Message message) throws IOException {
    send(Wire.bytesOf(message));
  }

  void send(byte[] bytes) throws IOException {
    socket.getOutputStream().write(bytes);
  }

  Message receive() throws IOException {
    DataInputStream input = new DataInputStream(socket.getInputStream());
    return Wire.read(Unpooled.wrappedBuffer(input.readNBytes(input.readInt())), Wire.MOST_MEMBERS);
  }

  /** Returns when the other end has closed, and throws if it does not. */
  void awaitHangUp() throws IOException {
    try {
      socket.getInputStream().transferTo(OutputStream.nullOutputStream());
    } catch (SocketException reset) {
      // Closing with bytes unread shows as this.
    }
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
