/**
 * Minimum holds. Each is a persistent record beside its lock's node, which counts as a holder until
 * it has passed by the server's clock.
 */
@NullMarked
package io.dmutex.zookeeper.internal.minhold;

import org.jspecify.annotations.NullMarked;
