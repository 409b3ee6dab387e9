package check;

import io.dmutex.spring.CurrentHold;
import io.dmutex.spring.WhileLeader;
import io.dmutex.spring.WithMutex;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.Assert;

/** Two contexts, with a lock client each, that increment one counter. */
@EnableAutoConfiguration
public class Replicas {
  private static final int INCREMENTS = 100;
  private static final BlockingQueue<Long> TERMS = new LinkedBlockingQueue<>();

  private static volatile int counter;
  private static volatile long lastToken;

  @WithMutex(value = "stock:#{#item}", maxWait = "60s")
  public void increment(String item) throws InterruptedException {
    long token = CurrentHold.get("stock:" + item).fencingToken();
    Assert.state(token > lastToken, "A token did not rise");
    lastToken = token;
    int seen = counter;
    Thread.sleep(1);
    counter = seen + 1;
  }

  @WithMutex(value = "stock:#{#item}", shared = true)
  public CompletableFuture<Integer> read(String item) {
    return CompletableFuture.supplyAsync(() -> counter);
  }

  @WhileLeader("leader")
  public void lead() throws InterruptedException {
    TERMS.add(CurrentHold.get().fencingToken());
    Thread.sleep(Long.MAX_VALUE);
  }

  /** Takes one argument for each context. */
  public static void main(String[] arguments) throws Exception {
    try (ConfigurableApplicationContext one = SpringApplication.run(Replicas.class, arguments[0]);
        ConfigurableApplicationContext two = SpringApplication.run(Replicas.class, arguments[1])) {
      compete(one.getBean(Replicas.class), two.getBean(Replicas.class));
      Assert.state(TERMS.poll(60, TimeUnit.SECONDS) != null, "Nobody leads");
      Assert.state(TERMS.isEmpty(), "Both lead");
    }
  }

  static void compete(Replicas one, Replicas two) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(8);
    try {
      List<Future<?>> calls = new ArrayList<>();
      for (int i = 0; i < INCREMENTS; i++) {
        Replicas replica = i % 2 == 0 ? one : two;
        calls.add(
            threads.submit(
                () -> {
                  replica.increment("widget");
                  return null;
                }));
      }
      for (Future<?> call : calls) {
        call.get();
      }
    } finally {
      threads.shutdownNow();
    }
    Assert.state(one.read("widget").get() == INCREMENTS, "An update was lost");
  }
}
