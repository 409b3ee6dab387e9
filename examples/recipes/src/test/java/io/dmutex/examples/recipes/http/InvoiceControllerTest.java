package io.dmutex.examples.recipes.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.AdditionalAnswers.answerVoid;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.verifyNoInteractions;

import io.dmutex.Hold;
import io.dmutex.MutexClient;
import io.dmutex.testkit.fake.FakeLocks;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.boot.webmvc.test.autoconfigure.AutoConfigureMockMvc;
import org.springframework.context.annotation.Bean;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.web.servlet.assertj.MockMvcTester;
import org.springframework.test.web.servlet.assertj.MvcTestResult;

@SpringBootTest(properties = "dmutex.max-wait=200ms")
@AutoConfigureMockMvc
class InvoiceControllerTest {
  @TestConfiguration
  static class Locks {
    @Bean
    FakeLocks fakeLocks() {
      return FakeLocks.create();
    }

    @Bean
    MutexClient mutexClient(FakeLocks locks) {
      return locks.client();
    }
  }

  @Autowired FakeLocks locks;
  @Autowired MockMvcTester mvc;
  @MockitoBean InvoiceController.Invoices invoices;

  @AfterEach
  void endTheOutage() {
    locks.comeBack();
  }

  @Test
  void free() {
    assertThat(send()).hasStatusOk();
    verify(invoices).send(7);
    assertThat(locks.isHeld("invoice:7")).isFalse();
  }

  @Test
  void busy() {
    try (Hold other = locks.holdElsewhere("invoice:7")) {
      assertThat(send()).hasStatus(409).hasHeader("Retry-After", "1");
    }
    verifyNoInteractions(invoices);
  }

  @Test
  void unavailable() {
    locks.goDown();
    assertThat(send()).hasStatus(503).hasHeader("Retry-After", "10");
    verifyNoInteractions(invoices);
  }

  @Test
  void lost() {
    doAnswer(answerVoid(id -> locks.lose("invoice:" + id))).when(invoices).send(7);
    assertThat(send()).hasStatus(500).doesNotContainHeader("Retry-After");
  }

  private MvcTestResult send() {
    return mvc.post().uri("/invoices/7/send").exchange();
  }
}
