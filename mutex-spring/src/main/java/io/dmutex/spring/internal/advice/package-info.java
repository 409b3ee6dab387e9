/** Puts the lock into beans' proxies, at its place among Spring's own advice. */
@NullMarked
package io.dmutex.spring.internal.advice;

import org.jspecify.annotations.NullMarked;
