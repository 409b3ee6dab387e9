package io.dmutex.testkit.server;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Asks {@link ServerExtension} for a new server that nobody else uses, for a test that stops or
 * reconfigures it. It is closed after the test, or after the class if {@code @BeforeAll} asked.
 */
@Documented
@Target(ElementType.PARAMETER)
@Retention(RetentionPolicy.RUNTIME)
public @interface Dedicated {}
