/** The health indicator and the endpoint. */
@NullMarked
package io.dmutex.spring.internal.actuator;

import org.jspecify.annotations.NullMarked;
