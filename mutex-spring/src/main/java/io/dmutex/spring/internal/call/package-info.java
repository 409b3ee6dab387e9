/** Takes and releases the locks around each call. */
@NullMarked
package io.dmutex.spring.internal.call;

import org.jspecify.annotations.NullMarked;
