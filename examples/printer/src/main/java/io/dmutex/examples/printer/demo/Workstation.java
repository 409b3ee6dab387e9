package io.dmutex.examples.printer.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.Mutex;
import io.dmutex.MutexClient;
import io.dmutex.examples.printer.Document;
import io.dmutex.examples.printer.PrintJob;
import io.dmutex.examples.printer.PrinterCable;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;

/**
 * One of the three JVMs. It reads its URI from standard input, where no other user can see a
 * password, and then the title of each document to print.
 */
public final class Workstation {
  static final String LOCK = "printer-1";
  static final String READY = "ready";
  static final String FINISHED = "finished";

  private Workstation() {}

  /** Takes the printer's port, and whether to lock. */
  public static void main(String[] args) throws IOException, InterruptedException {
    BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    boolean locks = Boolean.parseBoolean(args[1]);
    try (MutexClient client = MutexClient.connect(orders.readLine());
        PrinterCable printer = new PrinterCable(Integer.parseInt(args[0]))) {
      Mutex mutex = client.mutex(LOCK);
      // A group of peers grants nothing until a majority has been up for a lease.
      mutex.acquire(Duration.ofMinutes(1)).close();
      System.out.println(READY);
      for (String title = orders.readLine(); title != null; title = orders.readLine()) {
        PrintJob job = new PrintJob(printer, new Document(title));
        System.out.println(FINISHED + " " + (locks ? job.runUnder(mutex) : job.run(0)));
      }
    }
  }
}
