package io.dmutex.peer.internal.net;

import io.dmutex.internal.config.MutexUri;
import io.dmutex.internal.config.RotatingSecret;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The group's secret, perhaps none, and during a change the one before it. */
final class Secrets {
  private final List<RotatingSecret> given;

  Secrets(MutexUri uri) {
    Optional<RotatingSecret> secret = read(uri, "secret");
    Optional<RotatingSecret> old = read(uri, "old-secret");
    if (old.isPresent() && secret.isEmpty()) {
      throw new IllegalArgumentException("old-secret needs the new one, in secret or secret-file");
    }
    given = Stream.concat(secret.stream(), old.stream()).toList();
  }

  boolean isSet() {
    return !given.isEmpty();
  }

  /** Returns what a new connection may use, the preferred first. It reads the files. */
  List<Secret> current() {
    return isSet()
        ? given.stream().map(RotatingSecret::current).distinct().map(Secret::new).toList()
        : List.of(new Secret(""));
  }

  private static Optional<RotatingSecret> read(MutexUri uri, String option) {
    // An unset variable in a template must not open the group to everyone.
    if (uri.option(option).filter(String::isEmpty).isPresent()) {
      throw new IllegalArgumentException("The " + option + " is empty");
    }
    return uri.rotatingSecret(option);
  }
}
