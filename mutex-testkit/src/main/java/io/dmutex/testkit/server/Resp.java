package io.dmutex.testkit.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;

/**
 * Just enough of Redis's protocol to ask a server something, so that the testkit needs no driver.
 */
final class Resp {
  /** The server answered with an error. */
  static final class ErrorReply extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    ErrorReply(String message) {
      super(message);
    }
  }

  private final Socket socket;
  private final InputStream in;

  Resp(Socket socket) throws IOException {
    this.socket = socket;
    this.in = new BufferedInputStream(socket.getInputStream());
  }

  List<String> call(Charset charset, String... words) throws IOException {
    StringBuilder request = new StringBuilder("*" + words.length + "\r\n");
    for (String word : words) {
      request.append('$').append(word.getBytes(charset).length).append("\r\n");
      request.append(word).append("\r\n");
    }
    socket.getOutputStream().write(request.toString().getBytes(charset));
    List<String> values = new ArrayList<>();
    readInto(values, charset);
    return values;
  }

  private void readInto(List<String> values, Charset charset) throws IOException {
    String line = readLine();
    String rest = line.substring(1);
    switch (line.charAt(0)) {
      case '-' -> throw new ErrorReply(rest);
      case '*' -> {
        for (int left = Integer.parseInt(rest); left > 0; left--) {
          readInto(values, charset);
        }
      }
      case '$' -> {
        int length = Integer.parseInt(rest);
        if (length >= 0) {
          values.add(new String(in.readNBytes(length), charset));
          in.skipNBytes(2);
        }
      }
      default -> values.add(rest);
    }
  }

  private String readLine() throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    for (int next = in.read(); next != '\r'; next = in.read()) {
      if (next < 0) {
        throw new EOFException("Redis closed the connection");
      }
      line.write(next);
    }
    in.skipNBytes(1);
    return line.toString(UTF_8);
  }
}
