package io.dmutex.comparison.results;

import java.net.URISyntaxException;
import java.nio.file.Path;

/** Made-up results in format 1. The file must never change: later versions have to read it. */
public final class Samples {
  private Samples() {}

  public static Path file() throws URISyntaxException {
    return Path.of(Samples.class.getResource("format-1.json").toURI());
  }

  public static Results results() throws Exception {
    return ResultsFile.read(file());
  }
}
