package io.dmutex.contract.internal.run;

import io.dmutex.contract.Exemption;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Marks a static method that takes a {@link CaseContext} as a case of the contract. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface Case {
  /** Returns what it needs around it. */
  Setup value() default Setup.SHARED;

  /** Returns the exemptions under which it is skipped, besides that of its setup. */
  Exemption[] unless() default {};
}
