package io.dmutex.examples.printer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;

/** A connection to a {@link Printer} in another process. */
public final class PrinterCable implements Closeable {
  /** The printer's answer to a line that it has printed. */
  public static final String PRINTED = "printed";

  private final Socket socket;
  private final BufferedReader answers;

  /** Connects to a printer on this machine. */
  public PrinterCable(int port) throws IOException {
    socket = new Socket(InetAddress.getLoopbackAddress(), port);
    answers = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
  }

  /** Sends one line with the holder's token, and tells whether the printer took it. */
  public boolean print(long token, String line) throws IOException {
    socket.getOutputStream().write((token + " " + line + "\n").getBytes(UTF_8));
    return PRINTED.equals(answers.readLine());
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
