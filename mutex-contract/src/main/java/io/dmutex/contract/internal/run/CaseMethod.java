package io.dmutex.contract.internal.run;

import io.dmutex.contract.Exemption;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/** A method marked as a {@link Case}. */
public record CaseMethod(Method method) {
  /** Returns a class's cases, sorted by name. */
  public static List<CaseMethod> in(Class<?> topic) {
    return Arrays.stream(topic.getDeclaredMethods())
        .filter(method -> method.isAnnotationPresent(Case.class))
        .map(CaseMethod::new)
        .sorted(Comparator.comparing(CaseMethod::name))
        .toList();
  }

  /** Returns {@code Topic.method}. */
  public String name() {
    return method.getDeclaringClass().getSimpleName() + "." + method.getName();
  }

  /** Returns where reports and IDEs find it. */
  public URI source() {
    return URI.create(
        "method:%s#%s(%s)"
            .formatted(
                method.getDeclaringClass().getName(),
                method.getName(),
                CaseContext.class.getName()));
  }

  Setup setup() {
    return annotation().value();
  }

  /** Returns the exemptions under which it is skipped: its own, and that of its setup. */
  List<Exemption> unless() {
    List<Exemption> unless = new ArrayList<>(List.of(annotation().unless()));
    switch (setup()) {
      case FAULTS -> unless.add(Exemption.NO_NETWORK);
      case RESTART -> unless.add(Exemption.NO_STORAGE);
      case RESTART_EMPTY -> unless.add(Exemption.NO_SERVERS);
      default -> {}
    }
    return unless;
  }

  void run(CaseContext context) throws Throwable {
    method.setAccessible(true);
    try {
      method.invoke(null, context);
    } catch (InvocationTargetException e) {
      throw Objects.requireNonNullElse(e.getCause(), e);
    }
  }

  private Case annotation() {
    return Objects.requireNonNull(method.getAnnotation(Case.class));
  }
}
