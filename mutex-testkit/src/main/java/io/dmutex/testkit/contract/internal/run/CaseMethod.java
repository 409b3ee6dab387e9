package io.dmutex.testkit.contract.internal.run;

import io.dmutex.testkit.contract.Exemption;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URI;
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
                method.getDeclaringClass().getName(), method.getName(), Scene.class.getName()));
  }

  Stage stage() {
    return marking().value();
  }

  List<Exemption> unless() {
    return List.of(marking().unless());
  }

  void run(Scene scene) throws Throwable {
    method.setAccessible(true);
    try {
      method.invoke(null, scene);
    } catch (InvocationTargetException e) {
      throw Objects.requireNonNullElse(e.getCause(), e);
    }
  }

  private Case marking() {
    return Objects.requireNonNull(method.getAnnotation(Case.class));
  }
}
