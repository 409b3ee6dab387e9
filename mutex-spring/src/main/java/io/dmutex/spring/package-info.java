/** The Spring Boot starter. Start at {@link io.dmutex.spring.WithMutex}. */
@NullMarked
package io.dmutex.spring;

import org.jspecify.annotations.NullMarked;
