/** The stored format, and the Lua script's side of the protocol. */
@NullMarked
package io.dmutex.redis.internal.script;

import org.jspecify.annotations.NullMarked;
