/** A TCP proxy that breaks the network between one client and its backend, and counts traffic. */
@NullMarked
package io.dmutex.testkit.proxy;

import org.jspecify.annotations.NullMarked;
