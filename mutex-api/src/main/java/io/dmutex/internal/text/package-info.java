/** Lock names and durations as text. It depends on no other package. */
@NullMarked
package io.dmutex.internal.text;

import org.jspecify.annotations.NullMarked;
