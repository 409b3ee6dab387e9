package io.dmutex.comparison.faults.worker;

import io.dmutex.comparison.faults.history.Event;
import io.dmutex.comparison.faults.history.Form;
import java.io.PrintStream;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** A worker's line to the runner, which keeps the history and the store. */
final class Channel {
  private final PrintStream out;
  private final Map<String, CompletableFuture<Message.Answer>> questions =
      new ConcurrentHashMap<>();
  private final Set<String> staying = ConcurrentHashMap.newKeySet();

  private final Map<String, Form> focus = new ConcurrentHashMap<>();
  private volatile boolean hasStayed;

  Channel(PrintStream out) {
    this.out = out;
  }

  /** Returns once the line is in the pipe, where it outlives this process. */
  void send(Message message) {
    out.println(Worker.PREFIX + message.toLine());
  }

  void report(Event event) {
    send(new Message.Report(event));
  }

  /** Sends a hold's read or write to the store, and waits for the answer. */
  Message.Answer ask(String hold, Message question) {
    CompletableFuture<Message.Answer> answer = new CompletableFuture<>();
    questions.put(hold, answer);
    send(question);
    return answer.join();
  }

  void answered(Message.Answer answer) {
    if (answer.stay()) {
      staying.add(answer.hold());
      hasStayed = true;
    }
    CompletableFuture<Message.Answer> question = questions.remove(answer.hold());
    if (question != null) {
      question.complete(answer);
    }
  }

  void focus(Message.Focus order) {
    focus.compute(order.lock(), (lock, earlier) -> order.form());
  }

  /** Returns the form in which the runner wants a lock to be asked for, if it cares. */
  Optional<Form> focusOn(String lock) {
    return Optional.ofNullable(focus.get(lock));
  }

  boolean mustStay(String hold) {
    return staying.contains(hold);
  }

  /** Tells whether a fault has ever been aimed at a hold of this worker. */
  boolean hasStayed() {
    return hasStayed;
  }

  void letGo(String hold) {
    staying.remove(hold);
  }
}
