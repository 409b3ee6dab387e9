/** The three textbook algorithms. They know nothing of failures, sockets, threads or clocks. */
@NullMarked
package io.dmutex.peer.internal.algorithm;

import org.jspecify.annotations.NullMarked;
