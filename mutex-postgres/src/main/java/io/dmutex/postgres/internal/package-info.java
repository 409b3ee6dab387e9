/**
 * The backend's inside. The protocol is in {@code schema.sql}; {@code Worker} calls it, and {@code
 * Subscriber} hears its notifications.
 */
@NullMarked
package io.dmutex.postgres.internal;

import org.jspecify.annotations.NullMarked;
