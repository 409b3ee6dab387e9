/** Micrometer meters for a lock client. Nothing here needs Spring. */
@NullMarked
package io.dmutex.spring.metrics;

import org.jspecify.annotations.NullMarked;
