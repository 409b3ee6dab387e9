package io.dmutex.spring.internal.selfcall;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.test.util.ReflectionTestUtils;

class CallScannerTest {
  int frames;

  /**
   * One instruction with the wrong effect would shift the stack, and hide or invent a self-call.
   */
  @Test
  void theStackIsAsDeepAsTheCompilerSaysAtEveryBranch() throws IOException {
    Path jdk = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules/java.base/java");
    for (String folder : List.of("lang", "math", "time", "util")) {
      try (Stream<Path> files = Files.list(jdk.resolve(folder))) {
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          if (file.toString().endsWith(".class")) {
            new ClassReader(Files.readAllBytes(file))
                .accept(comparingDepths(file), ClassReader.EXPAND_FRAMES);
          }
        }
      }
    }
    assertThat(frames).isGreaterThan(10_000);
  }

  ClassVisitor comparingDepths(Path file) {
    return new ClassVisitor(SpringAsmInfo.ASM_VERSION) {
      @Override
      public MethodVisitor visitMethod(
          int access, String name, String descriptor, String generic, String[] exceptions) {
        CallScanner scanner = new CallScanner(access, descriptor, new ArrayList<>());
        return new MethodVisitor(SpringAsmInfo.ASM_VERSION, scanner) {
          @Override
          public void visitFrame(
              int type, int localCount, Object[] locals, int count, Object[] values) {
            long wide =
                Arrays.stream(values, 0, count)
                    .filter(value -> Opcodes.LONG.equals(value) || Opcodes.DOUBLE.equals(value))
                    .count();
            Object stack = ReflectionTestUtils.getField(scanner, "stack");
            assertThat((List<?>) ReflectionTestUtils.getField(stack, "slots"))
                .as("%s %s", file, name)
                .hasSize(count + (int) wide);
            frames++;
          }
        };
      }
    };
  }
}
