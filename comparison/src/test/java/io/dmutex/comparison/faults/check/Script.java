package io.dmutex.comparison.faults.check;

import io.dmutex.comparison.faults.history.Event;
import io.dmutex.comparison.faults.history.Form;
import java.util.ArrayList;
import java.util.List;

/** Writes a history in milliseconds, with a lease of 1000. A hold's id is its worker's name. */
final class Script {
  static final String LOCK = "orders";

  private final List<Event> events = new ArrayList<>();

  private Form form = Form.EXCLUSIVE;

  Script() {
    add(new Event.Started(0, 3, "scripted", 0, micros(1000), ""));
  }

  static long micros(long millis) {
    return millis * 1000;
  }

  Script add(Event event) {
    events.add(event);
    return this;
  }

  /** Sets the form of the grants that follow. */
  Script in(Form next) {
    form = next;
    return this;
  }

  /** A grant that was asked for just before. */
  Script granted(String worker, long at, long token, long validUntil) {
    return grantedAfterWait(worker, at - 1, at, token, validUntil);
  }

  Script grantedAfterWait(String worker, long asked, long at, long token, long validUntil) {
    Event.Ask ask = new Event.Ask(worker, 0, LOCK, micros(asked), micros(60_000), form);
    add(new Event.Granted(micros(at), ask, worker, token));
    return validUntil > at ? valid(worker, at, validUntil) : this;
  }

  Script valid(String worker, long at, long until) {
    return add(new Event.Valid(micros(at), worker, micros(until)));
  }

  Script released(String worker, long at) {
    return add(new Event.Released(micros(at), worker, true));
  }

  Script lost(String worker, long at) {
    add(new Event.Told(micros(at), worker, "lost"));
    return add(new Event.Released(micros(at + 1), worker, false));
  }

  Script frozen(String worker, long from, long to) {
    add(new Event.Frozen(micros(to), micros(from), worker));
    return paused(worker, from, to);
  }

  Script paused(String process, long from, long to) {
    return add(new Event.Paused(micros(to), micros(from), process));
  }

  Script withheld(long at, long duration) {
    return add(new Event.Withheld(micros(at), LOCK, micros(duration)));
  }

  Verdict verdict() {
    return add(new Event.Finished(micros(100_000))).cutShort();
  }

  Verdict cutShort() {
    return Verdict.of(events);
  }

  List<Violation.Kind> findings() {
    return verdict().violations().stream().map(Violation::kind).toList();
  }
}
