/** What a URI or a builder asks for. */
@NullMarked
package io.dmutex.redis.internal.config;

import org.jspecify.annotations.NullMarked;
