package io.dmutex.peer.internal.net;

import io.dmutex.peer.internal.wire.Wire;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.handler.codec.CorruptedFrameException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import javax.crypto.Mac;
import org.jspecify.annotations.Nullable;

/**
 * Signs, or checks, the frames of one direction of one connection. A signature covers the frame and
 * its sequence number, which both ends count and neither sends. So a frame that was made up,
 * altered, repeated or moved fails the check, as does the one after a frame that was dropped.
 */
final class FrameAuthenticator {
  static final int SIGNATURE_BYTES = 16;

  private final @Nullable Mac mac;
  private final ByteBuffer number = ByteBuffer.allocate(Long.BYTES);
  private long frames;

  /** Takes the direction's key, or null for a group with no secret, whose frames are unsigned. */
  FrameAuthenticator(@Nullable Mac mac) {
    this.mac = mac;
  }

  /** Appends the signature to the buffer's last frame, whose length field is at that index. */
  void sign(ByteBuf buffer, int start) {
    if (mac != null) {
      int body = start + Wire.LENGTH_FIELD;
      buffer.writeBytes(nextSignature(mac, buffer.slice(body, buffer.writerIndex() - body)));
      buffer.setInt(start, buffer.writerIndex() - body);
    }
  }

  /** Returns what the framer passed on, less its signature; or throws if that is wrong. */
  ByteBuf check(ByteBuf frame) {
    if (mac == null) {
      return frame;
    }
    ByteBuf body = frame.readSlice(Math.max(0, frame.readableBytes() - SIGNATURE_BYTES));
    if (!MessageDigest.isEqual(nextSignature(mac, body), ByteBufUtil.getBytes(frame))) {
      throw new CorruptedFrameException("A frame has a wrong signature: traffic is being altered");
    }
    return body;
  }

  private byte[] nextSignature(Mac keyed, ByteBuf body) {
    keyed.update(number.putLong(0, frames++).array());
    keyed.update(body.nioBuffer());
    return Arrays.copyOf(keyed.doFinal(), SIGNATURE_BYTES);
  }
}
