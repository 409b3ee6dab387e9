/** An order service that any number of replicas can run on one database. */
@NullMarked
package io.dmutex.examples.orders;

import org.jspecify.annotations.NullMarked;
