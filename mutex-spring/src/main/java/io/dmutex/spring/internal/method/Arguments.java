package io.dmutex.spring.internal.method;

import java.lang.reflect.Method;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.expression.spel.support.StandardEvaluationContext;

/** The variables that a method's arguments give its name templates. */
final class Arguments {
  static final Pattern VARIABLE = Pattern.compile("#(\\w+)");

  private final Map<String, Integer> positions = new LinkedHashMap<>();
  private final Class<?>[] types;
  private final boolean named;

  Arguments(Method method) {
    types = method.getParameterTypes();
    @Nullable String[] names = new DefaultParameterNameDiscoverer().getParameterNames(method);
    named = names != null;
    for (int i = 0; names != null && i < names.length; i++) {
      String name = names[i];
      if (name != null) {
        positions.put(name, i);
      }
    }
    for (int i = 0; i < types.length; i++) {
      positions.putIfAbsent("p" + i, i);
      positions.putIfAbsent("a" + i, i);
    }
  }

  /** Returns a variable's declared type, or throws if there is no such variable. */
  Class<?> typeOf(String variable) {
    Integer position = positions.get(variable);
    if (position != null) {
      return types[position];
    }
    String known = positions.isEmpty() ? "none" : "#" + String.join(", #", positions.keySet());
    throw new IllegalArgumentException(
        "#%s is not an argument; the variables are: %s%s"
            .formatted(variable, known, named ? "" : ". For names, compile with -parameters"));
  }

  boolean has(String variable) {
    return positions.containsKey(variable);
  }

  /** Rewrites each argument in a template as {@code #p0} and so on. */
  String byPosition(String template) {
    return VARIABLE
        .matcher(template)
        .replaceAll(
            found -> has(found.group(1)) ? "#p" + positions.get(found.group(1)) : found.group());
  }

  void setIn(StandardEvaluationContext context, @Nullable Object[] values) {
    positions.forEach((name, position) -> context.setVariable(name, values[position]));
  }
}
