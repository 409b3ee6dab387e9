/** A lock for each order, with JPA. */
@NullMarked
package io.dmutex.examples.recipes.orders;

import org.jspecify.annotations.NullMarked;
