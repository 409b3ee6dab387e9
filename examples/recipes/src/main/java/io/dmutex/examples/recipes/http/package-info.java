/** HTTP statuses for a lock that is busy, lost or unavailable. */
@NullMarked
package io.dmutex.examples.recipes.http;

import org.jspecify.annotations.NullMarked;
