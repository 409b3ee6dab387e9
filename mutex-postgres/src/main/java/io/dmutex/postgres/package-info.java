/** Locks in PostgreSQL: a builder for clients, and a fence for the application's transactions. */
@NullMarked
package io.dmutex.postgres;

import org.jspecify.annotations.NullMarked;
