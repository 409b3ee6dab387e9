package io.dmutex.comparison.results;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.io.IOException;
import java.lang.reflect.Executable;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.Annotated;
import tools.jackson.databind.introspect.AnnotatedParameter;
import tools.jackson.databind.introspect.JacksonAnnotationIntrospector;
import tools.jackson.databind.json.JsonMapper;

/** Reads and writes {@code results.json}. Within a format, fields may only be added. */
public final class ResultsFile {
  /** The format that is written, and the only one that is read. */
  public static final int FORMAT = 1;

  /** The file's name. */
  public static final String NAME = "results.json";

  private static final long MOST_BYTES = 16 << 20;
  private static final JsonMapper JSON =
      JsonMapper.builder()
          .enable(SerializationFeature.INDENT_OUTPUT)
          .changeDefaultPropertyInclusion(
              inclusion -> inclusion.withValueInclusion(JsonInclude.Include.NON_NULL))
          .annotationIntrospector(new RequiredUnlessNullable())
          .build();

  /** Jackson does not read JSpecify's annotations, and would leave a missing field null. */
  private static final class RequiredUnlessNullable extends JacksonAnnotationIntrospector {
    private static final long serialVersionUID = 1;

    @Override
    public JsonSetter.Value findSetterInfo(MapperConfig<?> config, Annotated field) {
      boolean optional =
          field instanceof AnnotatedParameter parameter
              && ((Executable) parameter.getMember())
                  .getAnnotatedParameterTypes()[parameter.getIndex()].isAnnotationPresent(
                      Nullable.class);
      return JsonSetter.Value.construct(optional ? Nulls.SET : Nulls.FAIL, Nulls.FAIL);
    }
  }

  private ResultsFile() {}

  /** Writes the results. */
  public static void write(Results results, Path file) throws IOException {
    Files.writeString(file, JSON.writeValueAsString(results) + "\n");
  }

  /**
   * Reads the file, or the one in that folder.
   *
   * @throws IllegalArgumentException if there is none, or it holds something else
   */
  public static Results read(Path path) throws IOException {
    Path file = Files.isDirectory(path) ? path.resolve(NAME) : path;
    if (!Files.isRegularFile(file)) {
      throw new IllegalArgumentException("There is no file " + file);
    }
    if (Files.size(file) > MOST_BYTES) {
      throw new IllegalArgumentException(file + " is over 16 MiB, which no run's results are");
    }
    try {
      JsonNode tree = JSON.readTree(file);
      if (!tree.path("format").isInt() || !tree.path("setup").isObject()) {
        throw new IllegalArgumentException(file + " does not hold the results of a comparison");
      }
      if (tree.path("format").asInt() != FORMAT) {
        throw new IllegalArgumentException(
            "%s has format %s, and this version reads format %d"
                .formatted(file, tree.path("format"), FORMAT));
      }
      return JSON.treeToValue(tree, Results.class);
    } catch (JacksonException e) {
      throw new IllegalArgumentException(file + " is damaged: " + e.getOriginalMessage(), e);
    }
  }
}
