/**
 * What a backend implements and uses. For the backends in this repository only: this package may
 * change in any release.
 */
@NullMarked
package io.dmutex.spi;

import org.jspecify.annotations.NullMarked;
