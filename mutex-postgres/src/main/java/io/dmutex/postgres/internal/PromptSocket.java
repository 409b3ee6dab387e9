package io.dmutex.postgres.internal;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.SocketTimeoutException;

/**
 * A socket on which a read with a time-out of 1 ms does not wait at all. The driver makes such a
 * read after every notification, to see whether more follow, before it returns any. That would add
 * a millisecond to every hand-over.
 */
final class PromptSocket extends Socket {
  @Override
  public InputStream getInputStream() throws IOException {
    return new FilterInputStream(super.getInputStream()) {
      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        if (getSoTimeout() == 1 && available() == 0) {
          throw new SocketTimeoutException("Nothing has arrived");
        }
        return super.read(bytes, offset, length);
      }
    };
  }
}
