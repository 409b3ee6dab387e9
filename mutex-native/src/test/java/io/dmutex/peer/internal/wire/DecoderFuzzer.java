package io.dmutex.peer.internal.wire;

import com.code_intelligence.jazzer.Jazzer;
import io.dmutex.peer.internal.algorithm.Message;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.CorruptedFrameException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Jazzer's target: any bytes are either refused as corrupt, or a message that can be sent on. */
public final class DecoderFuzzer {
  private DecoderFuzzer() {}

  /** Takes a folder for the corpus and findings, and then options for libFuzzer. */
  public static void main(String[] arguments) throws Exception {
    Path corpus = Files.createDirectories(Path.of(arguments[0], "corpus"));
    for (int i = 0; i < Samples.ALL.size(); i++) {
      byte[] frame = Wire.bytesOf(Samples.ALL.get(i));
      Files.write(corpus.resolve("sample" + i), Arrays.copyOfRange(frame, 4, frame.length));
    }
    List<String> options = new ArrayList<>(List.of(arguments).subList(1, arguments.length));
    options.add("--target_class=" + DecoderFuzzer.class.getName());
    options.add("--instrumentation_includes=io.dmutex.**");
    options.add("--custom_hook_includes=io.dmutex.**");
    options.add("--reproducer_path=" + arguments[0]);
    options.add("-artifact_prefix=" + arguments[0] + "/");
    options.add("-max_len=" + Wire.MAX_FRAME);
    options.add(corpus.toString());
    Jazzer.main(options.toArray(String[]::new));
  }

  public static void fuzzerTestOneInput(byte[] frame) {
    Message message;
    try {
      message = Wire.read(Unpooled.wrappedBuffer(frame), Samples.MEMBERS);
    } catch (CorruptedFrameException refused) {
      return;
    }
    byte[] once = Wire.bytesOf(message);
    ByteBuf body = Unpooled.wrappedBuffer(once).skipBytes(Integer.BYTES);
    if (!Arrays.equals(once, Wire.bytesOf(Wire.read(body, Samples.MEMBERS)))) {
      throw new AssertionError(message + " changes on its way");
    }
  }
}
