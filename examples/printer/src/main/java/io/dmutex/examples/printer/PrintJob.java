package io.dmutex.examples.printer;

import io.dmutex.Hold;
import io.dmutex.Mutex;
import io.dmutex.MutexLostException;
import java.io.IOException;
import java.time.Duration;

/** Prints one document on a printer that other processes use too. */
public record PrintJob(PrinterCable printer, Document document) {
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);

  /** Prints the whole page in one turn, and tells whether the printer took all of it. */
  public boolean runUnder(Mutex mutex) throws IOException, InterruptedException {
    boolean whole = false;
    try (Hold hold = mutex.acquire(LONGEST_WAIT)) {
      whole = run(hold.fencingToken());
    } catch (MutexLostException e) {
      // Closing a lost hold throws. The token has kept this job off the next holder's page.
      System.err.println(e.getMessage());
    }
    return whole;
  }

  /** Prints line by line, and stops if the printer refuses the token. */
  public boolean run(long token) throws IOException {
    for (String line : document.lines()) {
      if (!printer.print(token, line)) {
        return false;
      }
    }
    return true;
  }
}
