package io.dmutex.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.dmutex.MutexClient;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Collections;
import java.util.Enumeration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.slf4j.Logger;

class ShadedJarTest {
  @Test
  void aBackendIsFoundWithoutItsServiceFile() throws Exception {
    URL[] classes =
        Stream.of(MutexClient.class, Logger.class)
            .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
            .toArray(URL[]::new);
    try (URLClassLoader shaded =
            new URLClassLoader(classes, ClassLoader.getPlatformClassLoader()) {
              @Override
              public Enumeration<URL> findResources(String name) throws IOException {
                return name.startsWith("META-INF/services/")
                    ? Collections.emptyEnumeration()
                    : super.findResources(name);
              }
            };
        AutoCloseable client =
            (AutoCloseable)
                shaded
                    .loadClass(MutexClient.class.getName())
                    .getMethod("connect", String.class)
                    .invoke(null, "memory://shaded")) {
      assertThat(client.toString()).contains("shaded");
    }
  }
}
