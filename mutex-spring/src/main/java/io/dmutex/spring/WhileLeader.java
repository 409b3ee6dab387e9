package io.dmutex.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs a singleton bean's long-running method on one replica at a time, as {@link
 * io.dmutex.Mutex#lead} does. The method returns {@code void}, and takes nothing or the term's
 * {@link io.dmutex.Hold}, which {@link CurrentHold} gives too.
 *
 * <p>The bean stands for the lock once its context is up. In each term the method is called through
 * the bean's proxy, on a thread of its own, and should work until that thread is interrupted. If it
 * returns or throws, the term ends and the bean stands again a second later. A loss interrupts it,
 * and so does a shutdown, which releases the lock as soon as it has returned and before any other
 * bean stops.
 *
 * <p>A call from anywhere else throws {@link IllegalStateException}. Every text may hold {@code
 * ${property}} placeholders. A mistake in the annotation or the method's signature fails the
 * application's start.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface WhileLeader {
  /** The lock's name. It is a template like {@link WithMutex#value}, without arguments. */
  String value();

  /** What admin calls show beside the leader, and its meters' tag. The default is the method. */
  String label() default "";

  /** How many replicas lead at once, from {@code "1"} to {@code "10000"}. The default is one. */
  String permits() default "";
}
