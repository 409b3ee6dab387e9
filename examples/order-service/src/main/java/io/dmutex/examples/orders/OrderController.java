package io.dmutex.examples.orders;

import static org.springframework.http.HttpStatus.BAD_REQUEST;
import static org.springframework.http.HttpStatus.CONFLICT;
import static org.springframework.http.HttpStatus.NOT_FOUND;
import static org.springframework.http.HttpStatus.SERVICE_UNAVAILABLE;

import io.dmutex.MutexException;
import org.slf4j.LoggerFactory;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.dao.EmptyResultDataAccessException;
import org.springframework.http.ProblemDetail;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** The HTTP interface. */
@RestController
class OrderController {
  private static final int MAX_ID_LENGTH = 64;

  private final Orders orders;
  private final Accounts accounts;

  OrderController(Orders orders, Accounts accounts) {
    this.orders = orders;
    this.accounts = accounts;
  }

  @PutMapping("/orders/{id}")
  Order place(@PathVariable String id, @RequestParam String item, @RequestParam long quantity) {
    if (id.length() > MAX_ID_LENGTH) {
      throw new IllegalArgumentException("An id has at most " + MAX_ID_LENGTH + " characters");
    }
    return orders.place(id, item, positive("quantity", quantity));
  }

  @GetMapping("/orders/{id}")
  Order show(@PathVariable String id) {
    return orders.find(id).orElseThrow(() -> new EmptyResultDataAccessException(1));
  }

  @PostMapping("/orders/{id}/payment")
  Order pay(@PathVariable String id) {
    return orders.pay(id);
  }

  @DeleteMapping("/orders/{id}")
  Order cancel(@PathVariable String id) {
    return orders.cancel(show(id));
  }

  @PostMapping("/transfers")
  void transfer(@RequestParam String from, @RequestParam String to, @RequestParam long amount)
      throws InterruptedException {
    if (!accounts.transfer(from, to, positive("amount", amount))) {
      throw new ResponseStatusException(CONFLICT, "The balance is too low");
    }
  }

  @ExceptionHandler({MutexException.class, ConcurrencyFailureException.class})
  ProblemDetail lockTrouble(RuntimeException e) {
    // The message names hosts and processes, which are none of the caller's business.
    LoggerFactory.getLogger(OrderController.class).warn("{}", e.getMessage());
    return ProblemDetail.forStatusAndDetail(SERVICE_UNAVAILABLE, "Please try again");
  }

  @ExceptionHandler(EmptyResultDataAccessException.class)
  ProblemDetail unknown() {
    return ProblemDetail.forStatusAndDetail(NOT_FOUND, "No such order, item or account");
  }

  @ExceptionHandler
  ProblemDetail badInput(IllegalArgumentException e) {
    return ProblemDetail.forStatusAndDetail(BAD_REQUEST, e.getMessage());
  }

  private static long positive(String name, long value) {
    if (value <= 0) {
      throw new IllegalArgumentException(name + " must be positive");
    }
    return value;
  }
}
