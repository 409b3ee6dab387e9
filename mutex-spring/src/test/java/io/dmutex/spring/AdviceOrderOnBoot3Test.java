package io.dmutex.spring;

import java.util.function.Supplier;
import org.springframework.retry.annotation.Backoff;
import org.springframework.retry.annotation.EnableRetry;
import org.springframework.retry.annotation.Retryable;
import org.springframework.security.access.prepost.PreAuthorize;

class AdviceOrderOnBoot3Test extends AdviceOrderContract {
  @EnableRetry
  static class Job implements Retrying {
    @Retryable(maxAttempts = 3, backoff = @Backoff(delay = 1))
    @WithMutex(value = "job", skipIfBusy = true, minHold = "500ms")
    @Override
    public String run(Supplier<String> body) {
      return body.get();
    }

    @PreAuthorize("isAuthenticated()")
    @Retryable(maxAttempts = 3, backoff = @Backoff(delay = 1))
    @WithMutex(value = "job", skipIfBusy = true, minHold = "500ms")
    @Override
    public void guarded() {}
  }

  @Override
  Class<? extends Retrying> retrying() {
    return Job.class;
  }
}
