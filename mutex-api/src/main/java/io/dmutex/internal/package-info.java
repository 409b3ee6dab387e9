/** Helpers shared by the API and the engine. */
@NullMarked
package io.dmutex.internal;

import org.jspecify.annotations.NullMarked;
