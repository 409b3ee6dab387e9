/** The driver on Lettuce. */
@NullMarked
package io.dmutex.redis.internal.driver.lettuce;

import org.jspecify.annotations.NullMarked;
