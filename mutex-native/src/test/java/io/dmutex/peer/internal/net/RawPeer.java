package io.dmutex.peer.internal.net;

import io.dmutex.internal.config.Address;
import io.dmutex.peer.Group;
import io.dmutex.peer.internal.algorithm.Message;
import io.dmutex.peer.internal.view.Roster;
import io.dmutex.peer.internal.wire.Wire;
import io.dmutex.testkit.proxy.Ports;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketException;
import java.util.Arrays;

/** A plain socket on which a test sends what it likes. */
final class RawPeer implements AutoCloseable {
  private final Socket socket;
  private FrameAuthenticator outgoing = new FrameAuthenticator(null);
  private FrameAuthenticator incoming = new FrameAuthenticator(null);

  RawPeer(Address member) throws IOException {
    this(new Socket());
    socket.connect(Ports.loopback(member.port()));
  }

  RawPeer(Socket socket) throws IOException {
    this.socket = socket;
    socket.setSoTimeout((int) Group.TIMEOUT.toMillis());
  }

  /** Signs and checks frames from now on, as after a handshake. */
  void authenticate(Secret secret, Secret.Direction out) {
    outgoing = secret.authenticator(out);
    incoming = secret.authenticator(out.reversed());
  }

  /** Returns a frame with that tag and fields. It must be the next to be sent. */
  byte[] frame(byte[] body) {
    ByteBuf frame = Unpooled.buffer().writeInt(body.length).writeBytes(body);
    outgoing.sign(frame, 0);
    return ByteBufUtil.getBytes(frame);
  }

  static byte[] bodyOf(Message message) {
    byte[] frame = Wire.bytesOf(message);
    return Arrays.copyOfRange(frame, Wire.LENGTH_FIELD, frame.length);
  }

  void send(Message message) throws IOException {
    send(frame(bodyOf(message)));
  }

  void send(byte[] bytes) throws IOException {
    socket.getOutputStream().write(bytes);
  }

  Message receive() throws IOException {
    DataInputStream input = new DataInputStream(socket.getInputStream());
    ByteBuf frame = Unpooled.wrappedBuffer(input.readNBytes(input.readInt()));
    return Wire.read(incoming.check(frame), Roster.MAX_SIZE);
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
