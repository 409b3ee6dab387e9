import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/**
 * {@code java PublicApi.java check|write MODULE...}: compares each compiled module's public and
 * protected types and members outside {@code internal} packages with its public-api.txt, or writes
 * that file.
 */
final class PublicApi {
  public static void main(String[] args) throws IOException {
    for (String module : List.of(args).subList(1, args.length)) {
      Path file = Path.of(module, "public-api.txt");
      List<String> actual = surface(Path.of(module, "target", "classes"));
      if (args[0].equals("write")) {
        Files.writeString(file, actual.stream().map(line -> line + "\n").collect(joining()));
        continue;
      }
      List<String> promised = Files.readAllLines(file);
      if (!actual.equals(promised)) {
        System.err.println("The public API differs from " + file + ":");
        printMissing("- ", promised, actual);
        printMissing("+ ", actual, promised);
        System.err.println("If that is meant, run scripts/public-api and commit the file.");
        System.exit(1);
      }
    }
  }

  private static List<String> surface(Path classes) throws IOException {
    List<String> lines = new ArrayList<>();
    Set<String> visible = new HashSet<>();
    for (String type : types(classes)) {
      List<String> listing = javap(classes.resolve(type + ".class"));
      int nesting = type.lastIndexOf('$');
      if (listing.get(0).startsWith("public ")
          && (nesting < 0 || visible.contains(type.substring(0, nesting)))) {
        visible.add(type);
        lines.addAll(listing);
      }
    }
    return lines;
  }

  /** Sorted, which puts a type before those nested in it. */
  private static List<String> types(Path classes) throws IOException {
    try (Stream<Path> files = Files.walk(classes)) {
      return files
          .map(file -> classes.relativize(file).toString().replace(File.separatorChar, '/'))
          .filter(name -> name.endsWith(".class") && !name.contains("/internal/"))
          .filter(name -> !name.equals("module-info.class"))
          .map(name -> name.substring(0, name.lastIndexOf('.')))
          .sorted()
          .toList();
    }
  }

  private static List<String> javap(Path file) {
    StringWriter text = new StringWriter();
    PrintWriter out = new PrintWriter(text);
    ToolProvider javap = ToolProvider.findFirst("javap").orElseThrow();
    if (javap.run(out, out, "-protected", "-constants", file.toString()) != 0) {
      throw new IllegalStateException(text.toString());
    }
    return text.toString()
        .lines()
        .filter(line -> !line.startsWith("Compiled from"))
        // The javap of Java 17 spells some thrown types with slashes, and later ones do not.
        .map(line -> line.contains(" = ") ? line : line.replace('/', '.'))
        .toList();
  }

  private static void printMissing(String sign, List<String> lines, List<String> from) {
    List<String> missing = withTypes(lines);
    missing.removeAll(withTypes(from));
    missing.forEach(line -> System.err.println(sign + line));
  }

  /** Puts its type before each member, since two types may have members that read alike. */
  private static List<String> withTypes(List<String> lines) {
    List<String> named = new ArrayList<>();
    String type = "";
    for (String line : lines) {
      if (line.startsWith(" ")) {
        named.add(type + ":" + line);
      } else if (line.endsWith("{")) {
        type = line.replaceFirst(".*?(?:class|interface) ([^ <]+).*", "$1");
        named.add(line);
      }
    }
    return named;
  }
}
