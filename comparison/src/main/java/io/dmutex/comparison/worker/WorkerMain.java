package io.dmutex.comparison.worker;

import static io.dmutex.comparison.worker.Worker.JSON;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.dmutex.comparison.subject.Clients;
import io.dmutex.comparison.subject.Subject;
import io.dmutex.internal.concurrent.DaemonThreads;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The other JVM's side of a {@link Worker}. It ends when its parent does. */
public final class WorkerMain {
  private static final long SIGN_OF_LIFE_SECONDS = 30;

  private Clients clients = Clients.connect(Subject.REDIS, List.of());

  private WorkerMain() {}

  /** Does the tasks that arrive on standard input, one after the other. */
  public static void main(String[] arguments) throws IOException {
    new DaemonThreads()
        .scheduler("sign-of-life")
        .scheduleWithFixedDelay(
            () -> say(Worker.BUSY), SIGN_OF_LIFE_SECONDS, SIGN_OF_LIFE_SECONDS, TimeUnit.SECONDS);
    WorkerMain worker = new WorkerMain();
    BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = orders.readLine();
        line != null && !line.equals(Worker.EXIT);
        line = orders.readLine()) {
      say(worker.answer(line));
    }
    System.exit(0);
  }

  private static void say(String line) {
    System.out.println(Worker.MARK + line);
    if (System.out.checkError()) {
      System.exit(1); // The parent has died in the middle of a task.
    }
  }

  private String answer(String order) {
    String[] words = order.split(" ", 2);
    try {
      return Worker.DONE + JSON.writeValueAsString(obey(words[0], words[1]));
    } catch (Exception e) {
      String why = e instanceof IllegalStateException ? e.getMessage() : e.toString();
      return Worker.FAILED + JSON.writeValueAsString(String.valueOf(why));
    }
  }

  private Object obey(String kind, String json) throws Exception {
    if (!kind.equals(Worker.CONNECT)) {
      Task<?> task = JSON.readValue(json, Class.forName(kind).asSubclass(Task.class));
      return task.run(clients);
    }
    Worker.Connect order = JSON.readValue(json, Worker.Connect.class);
    clients.close();
    clients = Clients.connect(order.subject(), order.uris());
    return true;
  }
}
