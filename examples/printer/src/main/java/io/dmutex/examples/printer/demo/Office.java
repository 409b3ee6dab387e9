package io.dmutex.examples.printer.demo;

import io.dmutex.examples.printer.Document;
import io.dmutex.testkit.process.ChildJvm;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Three workstations, A, B and C, and the three things that happen to them. */
final class Office implements AutoCloseable {
  private static final int A = 0;
  private static final int B = 1;
  private static final int C = 2;

  private final List<String> uris;
  private final boolean locks;
  private final PrintServer printer;
  private final PrintWriter out;
  private final List<ChildJvm> workstations = new ArrayList<>();
  private final int[] documentsSent = new int[3];
  private final Set<Document> interrupted = new HashSet<>();

  Office(List<String> uris, boolean locks, PrintServer printer, PrintWriter out) {
    this.uris = uris;
    this.locks = locks;
    this.printer = printer;
    this.out = out;
  }

  /** Returns the documents whose workstation was killed or frozen. */
  Set<Document> interrupted() {
    return interrupted;
  }

  void open() throws InterruptedException {
    for (int who : List.of(A, B, C)) {
      workstations.add(start(who));
    }
    for (int who : List.of(A, B, C)) {
      workstations.get(who).await(Workstation.READY);
      out.printf("Workstation %s is process %d.%n", nameOf(who), workstations.get(who).pid());
    }
  }

  void allPrintAtOnce() throws InterruptedException {
    out.printf("%nAll three print two pages at once%s.%n", locks ? "" : ", with no lock");
    if (!locks) {
      overlapFirstPages();
    }
    printAtOnce(A, B, C, A, B, C);
  }

  void aHolderIsKilled() throws InterruptedException {
    out.printf("%nA is killed in mid-page. B and C carry on when its lease has run out.%n");
    interrupt(A, workstations.get(A)::kill);
    printAtOnce(B, C);
    // A group of three peers could not spare a second member.
    workstations.set(A, start(A)).close();
    workstations.get(A).await(Workstation.READY);
    out.printf("A is back as process %d.%n", workstations.get(A).pid());
  }

  void aHolderIsFrozen() throws InterruptedException {
    out.printf("%nB is frozen in mid-page, past its lease. A and C carry on.%n");
    ChildJvm frozen = workstations.get(B);
    interrupt(B, frozen::freeze);
    printAtOnce(A, C);
    out.println("B wakes, and goes on where it stopped.");
    frozen.resume();
    frozen.await(Workstation.FINISHED);
    out.println("B takes the lock again, and prints a new page.");
    printAtOnce(B);
  }

  @Override
  public void close() {
    workstations.forEach(ChildJvm::close);
  }

  private ChildJvm start(int who) {
    ChildJvm workstation =
        ChildJvm.start(Workstation.class, String.valueOf(printer.port()), String.valueOf(locks));
    workstation.send(uris.get(who));
    return workstation;
  }

  /** On a busy machine, the workstations could otherwise take turns by chance. */
  private void overlapFirstPages() {
    CountDownLatch begun = new CountDownLatch(workstations.size());
    for (int who : List.of(A, B, C)) {
      printer.inMidPageOf(
          document(who, 1),
          () -> {
            begun.countDown();
            begun.await();
          });
    }
  }

  private void printAtOnce(int... whose) throws InterruptedException {
    for (int who : whose) {
      workstations.get(who).send(nextDocument(who).title());
    }
    for (int who : whose) {
      workstations.get(who).await(Workstation.FINISHED);
    }
  }

  private void interrupt(int who, PrintServer.Mishap mishap) throws InterruptedException {
    Document document = nextDocument(who);
    interrupted.add(document);
    CompletableFuture<Boolean> struck = printer.inMidPageOf(document, mishap);
    workstations.get(who).send(document.title());
    try {
      struck.get(90, TimeUnit.SECONDS);
    } catch (ExecutionException | TimeoutException e) {
      throw new IllegalStateException(
          nameOf(who) + " never began its page:\n" + workstations.get(who).output(), e);
    }
  }

  private Document nextDocument(int who) {
    return document(who, ++documentsSent[who]);
  }

  private static Document document(int who, int number) {
    return new Document(nameOf(who) + "-" + number);
  }

  private static String nameOf(int who) {
    return String.valueOf((char) ('A' + who));
  }
}
