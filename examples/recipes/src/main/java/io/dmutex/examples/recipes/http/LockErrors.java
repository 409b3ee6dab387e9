package io.dmutex.examples.recipes.http;

import io.dmutex.MutexLostException;
import io.dmutex.MutexTimeoutException;
import io.dmutex.MutexUnavailableException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.web.ErrorResponse;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

@RestControllerAdvice
public class LockErrors {
  private static final Logger LOG = LoggerFactory.getLogger(LockErrors.class);

  @ExceptionHandler
  public ErrorResponse busy(MutexTimeoutException e) {
    LOG.info("A request found its lock busy: {}", e.getMessage());
    return ErrorResponse.builder(e, HttpStatus.CONFLICT, "Another request is working on this.")
        .header(HttpHeaders.RETRY_AFTER, "1")
        .build();
  }

  @ExceptionHandler
  public ErrorResponse unavailable(MutexUnavailableException e) {
    LOG.warn("A request could not ask for its lock: {}", e.getMessage());
    return ErrorResponse.builder(e, HttpStatus.SERVICE_UNAVAILABLE, "Try again later.")
        .header(HttpHeaders.RETRY_AFTER, "10")
        .build();
  }

  @ExceptionHandler
  public ErrorResponse lost(MutexLostException e) {
    LOG.error("A request lost its lock", e);
    return ErrorResponse.create(
        e, HttpStatus.INTERNAL_SERVER_ERROR, "The request may or may not have taken effect.");
  }
}
