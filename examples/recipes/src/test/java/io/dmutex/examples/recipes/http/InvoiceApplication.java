package io.dmutex.examples.recipes.http;

import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;

/** The application that {@code @SpringBootTest} finds. Only another recipe has a database. */
@SpringBootApplication(exclude = DataSourceAutoConfiguration.class)
class InvoiceApplication {}
