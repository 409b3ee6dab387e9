package io.dmutex.examples.recipes.permits;

import io.dmutex.spring.WithMutex;
import org.springframework.stereotype.Service;

@Service
public class Quotes {
  public interface Partner {
    long priceOf(String item);
  }

  private final Partner partner;

  public Quotes(Partner partner) {
    this.partner = partner;
  }

  @WithMutex(value = "partner-api", permits = "5", maxWait = "20s")
  public long priceOf(String item) {
    return partner.priceOf(item);
  }
}
