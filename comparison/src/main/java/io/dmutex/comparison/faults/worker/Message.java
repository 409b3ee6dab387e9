package io.dmutex.comparison.faults.worker;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.dmutex.comparison.faults.history.Event;
import io.dmutex.comparison.faults.history.Form;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** A line on a worker's standard input or output, which no fault of the network touches. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
public sealed interface Message {
  /** Reads a line. */
  static Message parse(String line) {
    return JsonMapper.shared().readValue(line, Message.class);
  }

  /** Describes a hold in a finding. It starts with the lock's name and a colon. */
  static String describeHold(String lock, String hold, long token, long pid) {
    return "%s: hold %s, token %d, pid %d".formatted(lock, hold, token, pid);
  }

  /** Writes a line, without its end. */
  default String toLine() {
    return JsonMapper.shared().writeValueAsString(this);
  }

  /**
   * The first line to a worker.
   *
   * @param detours for a native group, the port on which to dial each member's port
   * @param holds the kinds that it takes
   */
  record Setup(
      String name,
      long clockOrigin,
      long seed,
      long leaseMillis,
      String uri,
      Map<Integer, Integer> detours,
      Set<HoldKind> holds,
      @Nullable Defect defect)
      implements Message {}

  /** What a worker can be told to do. */
  enum Verb {
    /** Open a client and contend. */
    OPEN,
    /** Close the client, in the middle of whatever it does. */
    CLOSE,
    /** Finish the present turns and ask for nothing more, but keep the client open. */
    REST,
    /** Contend again. */
    WORK,
    /** Report which locks are not free. */
    SURVEY,
    /** Report the holder of the lock that the argument names, by {@link #describeHold}. */
    INSPECT,
    /** Report every holder in the same way. */
    LIST,
    /** Break a hold; the arguments are its lock and id. */
    BREAK,
    /** Flood the client with other work, for a lease and a half. */
    FLOOD
  }

  /** To a worker, which answers with {@link Done}. */
  record Order(Verb verb, List<String> arguments) implements Message {}

  /** From a worker, with the time on its clock. */
  record Done(long at, List<String> findings) implements Message {}

  /** From a worker, for the history. */
  record Report(Event event) implements Message {}

  /** From a worker to the store. A read that may stay offers its hold to a fault. */
  record Read(String hold, String lock, Form form, long token, boolean mayStay)
      implements Message {}

  /** From a worker to the store. */
  record Write(String hold, String lock, long token, long value) implements Message {}

  /** From the store. A holder that is told to stay keeps its lock until {@link LetGo}. */
  record Answer(String hold, boolean accepted, long value, boolean stay) implements Message {}

  /** To a worker, which then asks for that lock only in that form; without one, in any again. */
  record Focus(String lock, @Nullable Form form) implements Message {}

  /** To a holder that was told to stay. */
  record LetGo(String hold) implements Message {}
}
