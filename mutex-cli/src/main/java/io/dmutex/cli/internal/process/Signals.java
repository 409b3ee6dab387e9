package io.dmutex.cli.internal.process;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;

/** Catches signals and hands them to one thread, which can also be woken for other news. */
public final class Signals {
  /** The JVM keeps QUIT and USR2 for itself. */
  private static final List<String> CAUGHT = List.of("HUP", "INT", "TERM", "USR1", "ALRM");

  private final BlockingQueue<Optional<Signal>> inbox = new LinkedBlockingQueue<>();

  private Signals() {}

  /**
   * From now on, signals no longer end this process. One that was ignored when it started, as HUP
   * is under {@code nohup}, stays ignored.
   */
  public static Signals catchAll() {
    Signals signals = new Signals();
    for (String name : CAUGHT) {
      signals.handle(name, signal -> signals.inbox.add(Optional.of(signal)));
    }
    return signals;
  }

  /** From now on, a child process that ends or stops has the effect of {@link #wake}. */
  void wakeOnChildren() {
    handle("CHLD", signal -> wake());
  }

  /** Waits for a signal; empty if the time passed or {@link #wake} was called first. */
  public Optional<Signal> await(long nanos) throws InterruptedException {
    Optional<Signal> news = inbox.poll(nanos, NANOSECONDS);
    return news == null ? Optional.empty() : news;
  }

  /** Takes a signal that has arrived already, if there is one. */
  public Optional<Signal> pending() {
    for (Optional<Signal> news = inbox.poll(); news != null; news = inbox.poll()) {
      if (news.isPresent()) {
        return news;
      }
    }
    return Optional.empty();
  }

  /** Ends the current or the next {@link #await}. */
  public void wake() {
    inbox.add(Optional.empty());
  }

  private void handle(String name, Consumer<Signal> action) {
    try {
      install(name, action);
    } catch (InvocationTargetException e) {
      // This system has no such signal.
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("This Java runtime lacks the module jdk.unsupported", e);
    }
  }

  // sun.misc.Signal is the only way, and naming it draws a warning that cannot be suppressed.
  private void install(String name, Consumer<Signal> action) throws ReflectiveOperationException {
    Class<?> signalType = Class.forName("sun.misc.Signal");
    Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
    Object signal = signalType.getConstructor(String.class).newInstance(name);
    Signal caught = new Signal(name, (Integer) signalType.getMethod("getNumber").invoke(signal));
    InvocationHandler onCall =
        (proxy, method, args) -> {
          if (method.getDeclaringClass() == Object.class) {
            return method.invoke(this, args);
          }
          action.accept(caught);
          return null;
        };
    Object handler =
        Proxy.newProxyInstance(
            Signals.class.getClassLoader(), new Class<?>[] {handlerType}, onCall);
    signalType.getMethod("handle", signalType, handlerType).invoke(null, signal, handler);
  }
}
