/** The holds of running calls: who can see them, and when they are due for release. */
@NullMarked
package io.dmutex.spring.internal.hold;

import org.jspecify.annotations.NullMarked;
