package io.dmutex.spring;

import java.util.function.Supplier;
import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.resilience.annotation.Retryable;
import org.springframework.security.access.prepost.PreAuthorize;

class AdviceOrderOnBoot4Test extends AdviceOrderContract {
  @EnableResilientMethods
  static class Job implements Retrying {
    @Retryable(maxRetries = 2, delay = 1)
    @WithMutex(value = "job", skipIfBusy = true, minHold = "500ms")
    @Override
    public String run(Supplier<String> body) {
      return body.get();
    }

    @PreAuthorize("isAuthenticated()")
    @Retryable(maxRetries = 2, delay = 1)
    @WithMutex(value = "job", skipIfBusy = true, minHold = "500ms")
    @Override
    public void guarded() {}
  }

  @Override
  Class<? extends Retrying> retrying() {
    return Job.class;
  }
}
