package io.dmutex.examples.printer.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.examples.printer.Document;
import io.dmutex.examples.printer.Printer;
import io.dmutex.examples.printer.PrinterCable;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** Puts the printer on a port, shows what it prints, and lets the demo strike in mid-page. */
final class PrintServer implements Closeable {
  private static final long MILLIS_PER_LINE = 25;
  private static final int MIDDLE_LINE = 1;

  /** What befalls a workstation while it waits for the printer's answer. */
  interface Mishap {
    void strike() throws InterruptedException;
  }

  private record Ambush(Mishap mishap, CompletableFuture<Boolean> struck) {}

  private final Printer printer;
  private final PrintWriter out;
  private final ServerSocket socket = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Map<String, Ambush> ambushByLine = new ConcurrentHashMap<>();
  private final AtomicInteger refusals = new AtomicInteger();

  PrintServer(Printer printer, PrintWriter out) throws IOException {
    this.printer = printer;
    this.out = out;
    threads.execute(this::accept);
  }

  int port() {
    return socket.getLocalPort();
  }

  int refusals() {
    return refusals.get();
  }

  /** Returns a future that completes once the mishap has struck in the middle of the document. */
  CompletableFuture<Boolean> inMidPageOf(Document document, Mishap mishap) {
    Ambush ambush = new Ambush(mishap, new CompletableFuture<>());
    ambushByLine.put(document.lines().get(MIDDLE_LINE), ambush);
    return ambush.struck();
  }

  @Override
  public void close() throws IOException {
    socket.close();
    threads.shutdownNow();
  }

  private void accept() {
    try {
      while (true) {
        Socket cable = socket.accept();
        threads.execute(() -> serve(cable));
      }
    } catch (IOException closed) {
      // The demo is over.
    }
  }

  private void serve(Socket cable) {
    try (cable) {
      BufferedReader in = new BufferedReader(new InputStreamReader(cable.getInputStream(), UTF_8));
      for (String request = in.readLine(); request != null; request = in.readLine()) {
        String[] tokenAndLine = request.split(" ", 2);
        boolean printed = print(Long.parseLong(tokenAndLine[0]), tokenAndLine[1]);
        Ambush ambush = ambushByLine.remove(tokenAndLine[1]);
        if (ambush != null) {
          ambush.mishap().strike();
          ambush.struck().complete(true);
        }
        Thread.sleep(MILLIS_PER_LINE);
        cable
            .getOutputStream()
            .write(((printed ? PrinterCable.PRINTED : "no") + "\n").getBytes(UTF_8));
      }
    } catch (IOException | InterruptedException e) {
      // The workstation was killed, or the demo is over.
    }
  }

  /** Synchronized, so that the screen has the spool's order. */
  private synchronized boolean print(long token, String line) throws IOException {
    if (!printer.print(token, line)) {
      refusals.incrementAndGet();
      out.printf(
          "  The printer refuses a line of %s: token %d is stale.%n",
          Document.of(line).title(), token);
      return false;
    }
    boolean first = token > 0 && Document.of(line).lines().get(0).equals(line);
    out.println("    " + line + (first ? "  token " + token : ""));
    return true;
  }
}
