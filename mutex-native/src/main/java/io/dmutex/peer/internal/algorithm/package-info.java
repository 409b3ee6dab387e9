/**
 * The three textbook algorithms: {@code Central}, {@code RicartAgrawala} and {@code TokenRing}. The
 * other classes that bear their names add shared holds and permits. None knows of failures,
 * sockets, threads or clocks.
 */
@NullMarked
package io.dmutex.peer.internal.algorithm;

import org.jspecify.annotations.NullMarked;
