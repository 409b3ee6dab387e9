/** The locks under comparison, each behind the same small interface. */
@NullMarked
package io.dmutex.comparison.subject;

import org.jspecify.annotations.NullMarked;
