/** The driver on Jedis, which is an optional dependency. */
@NullMarked
package io.dmutex.redis.internal.driver.jedis;

import org.jspecify.annotations.NullMarked;
