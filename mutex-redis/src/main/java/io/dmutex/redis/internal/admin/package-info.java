/** Inspecting, listing and breaking locks, and checking the servers. */
@NullMarked
package io.dmutex.redis.internal.admin;

import org.jspecify.annotations.NullMarked;
