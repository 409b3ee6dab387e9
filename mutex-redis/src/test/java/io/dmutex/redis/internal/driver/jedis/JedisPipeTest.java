package io.dmutex.redis.internal.driver.jedis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import io.dmutex.contract.support.ClientTestBase;
import io.dmutex.redis.internal.driver.Command;
import io.dmutex.redis.internal.driver.Result;
import io.dmutex.testkit.server.RedisServer;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

class JedisPipeTest extends ClientTestBase {
  private final RedisServer server = closing(RedisServer.startLocal());

  @Test
  void sendingToAServerThatReadsNothingNeverBlocks() throws Exception {
    JedisPipe pipe = open();
    Command echo = Command.of("ECHO", "x".repeat(1000));
    List<CompletableFuture<Result>> results = new ArrayList<>();

    server.freeze();
    assertTimeoutPreemptively(
        PATIENCE,
        () -> {
          while (results.size() < 30_000) {
            results.add(pipe.send(echo));
          }
        });
    server.resume();

    assertThat(get(results.get(results.size() - 1)).failure()).isNull();
  }

  @Test
  void smallCommandsDoNotOvertakeLargeOnes() throws Exception {
    JedisPipe pipe = open();
    long seed = 1;
    Random random = new Random(seed);
    List<CompletableFuture<Result>> lengths = new ArrayList<>();
    List<Long> expected = new ArrayList<>();

    long length = 0;
    for (int i = 0; i < 2000; i++) {
      String piece = "x".repeat(random.nextInt(8) == 0 ? 5000 : 1);
      length += piece.length();
      expected.add(length);
      lengths.add(pipe.send(Command.of("APPEND", "text", piece)));
      if (random.nextInt(4) == 0) {
        get(lengths.get(Math.max(0, i - random.nextInt(3))));
      }
    }

    for (int i = 0; i < lengths.size(); i++) {
      assertThat(get(lengths.get(i)).values().get(0)).as("seed " + seed).isEqualTo(expected.get(i));
    }
  }

  @Test
  void aRequestThatWasNeverWrittenGetsNoOthersReply() throws Exception {
    JedisPipe pipe = open();
    List<byte[]> unwritable =
        new ArrayList<>() {
          @Override
          public <T> T[] toArray(IntFunction<T[]> generator) {
            throw new StackOverflowError();
          }
        };
    assertThatThrownBy(() -> pipe.send(new Command("ECHO", unwritable)))
        .isInstanceOf(StackOverflowError.class);

    CompletableFuture<Result> first = pipe.send(Command.of("ECHO", "first"));
    pipe.send(Command.of("ECHO", "second"));

    assertThat(get(first).values()).isEmpty();
  }

  private JedisPipe open() throws IOException {
    Socket socket = new Socket(server.host(), server.port());
    socket.setTcpNoDelay(true);
    JedisPipe pipe = new JedisPipe(socket, socket, Thread::new, message -> {}, () -> {});
    closing((AutoCloseable) pipe::close);
    pipe.start();
    return pipe;
  }
}
