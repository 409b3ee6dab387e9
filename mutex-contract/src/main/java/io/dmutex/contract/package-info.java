/**
 * The tests that every backend must pass. Like {@code io.dmutex.spi}, it is for this repository's
 * backends only, and may change in any release.
 */
@NullMarked
package io.dmutex.contract;

import org.jspecify.annotations.NullMarked;
