/** Work that one replica does at a time. */
@NullMarked
package io.dmutex.examples.recipes.leader;

import org.jspecify.annotations.NullMarked;
