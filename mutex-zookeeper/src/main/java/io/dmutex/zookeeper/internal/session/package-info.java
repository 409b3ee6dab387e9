/** Sending requests in order, and knowing how long the session is sure to live. */
@NullMarked
package io.dmutex.zookeeper.internal.session;

import org.jspecify.annotations.NullMarked;
