package io.dmutex.examples.recipes.job;

import io.dmutex.spring.WithMutex;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

@Component
@EnableScheduling
public class ReportJob {
  public interface Reports {
    void send();
  }

  private final Reports reports;

  public ReportJob(Reports reports) {
    this.reports = reports;
  }

  @Scheduled(cron = "0 0 * * * *", zone = "UTC")
  @WithMutex(value = "hourly-report", skipIfBusy = true, minHold = "30m")
  public void run() {
    reports.send();
  }
}
