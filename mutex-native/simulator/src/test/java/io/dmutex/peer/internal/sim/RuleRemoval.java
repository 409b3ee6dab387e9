package io.dmutex.peer.internal.sim;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;

/**
 * Shows that the simulator can fail: compiles a copy of one source file without one {@link
 * SafetyRule}, and runs seeds on it until a promise is broken. Runs in the module's folder.
 */
public final class RuleRemoval {
  private static final Path SOURCES = Path.of("../src/main/java/io/dmutex/peer/internal");
  private static final Path COPIES = Path.of("target/without");
  private static final String CLASS_PATH = System.getProperty("java.class.path");
  private static final int MAX_SEEDS = 10_000;

  /** A group that merely stops does not count. */
  private static final Pattern UNSAFE =
      Pattern.compile("(Exclusion|Told first|Minimum hold|Fencing):");

  private RuleRemoval() {}

  public static void main(String[] arguments) throws Exception {
    boolean allCaught = true;
    for (SafetyRule rule : SafetyRule.values()) {
      Optional<String> violation = firstViolationWithout(rule);
      allCaught &= violation.isPresent();
      System.out.printf(
          "Without %s: %s%n", rule, violation.orElse("NOT caught in " + MAX_SEEDS + " seeds"));
    }
    System.exit(allCaught ? 0 : 1);
  }

  /** Returns the source of the rule's file, less the rule. */
  private static String sourceWithout(SafetyRule rule) throws IOException {
    String[] around =
        Files.readString(SOURCES.resolve(rule.file + ".java")).split(Pattern.quote(rule.code), -1);
    if (around.length != 2) {
      throw new IllegalStateException(rule.file + " must say this exactly once: " + rule.code);
    }
    return around[0] + rule.without + around[1];
  }

  static Optional<String> firstViolationWithout(SafetyRule rule) throws Exception {
    try (URLClassLoader loader = loaderWithout(rule)) {
      Class<?> schemes = loader.loadClass(rule.scheme.getDeclaringClass().getName());
      Object scheme = schemes.getField(rule.scheme.name()).get(null);
      Method run =
          loader.loadClass(SeededRun.class.getName()).getMethod("run", schemes, long.class);
      for (long seed = rule.firstSeed(); seed < rule.firstSeed() + MAX_SEEDS; seed++) {
        try {
          run.invoke(null, scheme, seed);
        } catch (InvocationTargetException failure) {
          String problem = String.valueOf(failure.getCause().getCause().getMessage());
          if (UNSAFE.matcher(problem).lookingAt()) {
            return Optional.of("seed " + seed + " breaks " + problem);
          }
        }
      }
      return Optional.empty();
    }
  }

  private static URLClassLoader loaderWithout(SafetyRule rule) throws IOException {
    Path folder = Files.createDirectories(COPIES.resolve(rule.name()));
    Path copy = folder.resolve(Path.of(rule.file + ".java").getFileName());
    Files.writeString(copy, sourceWithout(rule));
    String[] options = {"-proc:none", "-cp", CLASS_PATH, "-d", folder.toString(), copy.toString()};
    if (ToolProvider.getSystemJavaCompiler().run(null, null, null, options) != 0) {
      throw new IllegalStateException(copy + " does not compile");
    }
    List<URL> urls = new ArrayList<>(List.of(folder.toUri().toURL()));
    for (String entry : CLASS_PATH.split(File.pathSeparator, -1)) {
      urls.add(Path.of(entry).toUri().toURL());
    }
    return new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
  }
}
