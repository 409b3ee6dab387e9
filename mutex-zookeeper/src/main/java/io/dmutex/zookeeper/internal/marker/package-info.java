/**
 * The root's marker, which gives the restart wait and the token floor. All state here is confined
 * to the session's scheduler.
 */
@NullMarked
package io.dmutex.zookeeper.internal.marker;

import org.jspecify.annotations.NullMarked;
