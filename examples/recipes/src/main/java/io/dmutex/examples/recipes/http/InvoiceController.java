package io.dmutex.examples.recipes.http;

import io.dmutex.spring.WithMutex;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
public class InvoiceController {
  public interface Invoices {
    void send(long id);
  }

  private final Invoices invoices;

  public InvoiceController(Invoices invoices) {
    this.invoices = invoices;
  }

  @PostMapping("/invoices/{id}/send")
  @WithMutex("invoice:#{#id}")
  public void send(@PathVariable long id) {
    invoices.send(id);
  }
}
