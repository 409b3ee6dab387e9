/** The one implementation of the API: waiting, validity, loss, re-entry and shutdown. */
@NullMarked
package io.dmutex.internal.engine;

import org.jspecify.annotations.NullMarked;
