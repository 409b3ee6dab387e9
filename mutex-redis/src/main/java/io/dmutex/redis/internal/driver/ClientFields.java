package io.dmutex.redis.internal.driver;

import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Reads the settings of a borrowed client, for which neither Lettuce nor Jedis has getters. What
 * cannot be read is refused, never guessed.
 */
public final class ClientFields {
  private ClientFields() {}

  /** Returns a field's value, unless the field is missing, null, or of another type. */
  public static <T> Optional<T> find(Object owner, String name, Class<T> type) {
    return classesOf(owner)
        .filter(ClientFields::isLibrarys)
        .flatMap(declaring -> Arrays.stream(declaring.getDeclaredFields()))
        .filter(field -> field.getName().equals(name))
        .findFirst()
        .flatMap(field -> valueOf(field, owner))
        .filter(type::isInstance)
        .map(type::cast);
  }

  /** Returns the value of a field that every supported version of the library has. */
  public static <T> T read(Object owner, String name, Class<T> type) {
    return find(owner, name, type)
        .orElseThrow(
            () -> refusal(owner, "it has no '" + name + "', as the tested versions of it have"));
  }

  /** Refuses a subclass or proxy that may connect to somewhere else than its fields say. */
  public static void refuseOverrides(Object client, String... methods) {
    Set<String> names = Set.of(methods);
    Optional<String> overridden =
        classesOf(client)
            .filter(declaring -> !isLibrarys(declaring))
            .flatMap(declaring -> Arrays.stream(declaring.getDeclaredMethods()))
            .map(Method::getName)
            .filter(names::contains)
            .findFirst();
    if (overridden.isPresent()) {
      throw refusal(client, "it overrides " + overridden.get() + "()");
    }
  }

  /** Returns the exception for a client that cannot be borrowed. */
  public static IllegalArgumentException refusal(Object client, String why) {
    return new IllegalArgumentException(
        "dmutex cannot follow the primary of a %s: %s. Give the lock client a URI instead"
            .formatted(client.getClass().getName(), why));
  }

  private static Stream<Class<?>> classesOf(Object owner) {
    return Stream.iterate(owner.getClass(), type -> type != null, Class::getSuperclass);
  }

  private static boolean isLibrarys(Class<?> type) {
    String name = type.getName();
    // A generated proxy is named after its superclass, with "$$" and more.
    return (name.startsWith("io.lettuce.")
            || name.startsWith("redis.clients.")
            || name.startsWith("org.apache.commons.pool2."))
        && !name.contains("$$");
  }

  private static Optional<Object> valueOf(Field field, Object owner) {
    try {
      field.setAccessible(true);
      return Optional.ofNullable(field.get(owner));
    } catch (IllegalAccessException | InaccessibleObjectException e) {
      throw refusal(owner, e.toString());
    }
  }
}
