/** Authenticated TCP connections, on the API that Netty 4.1 and 4.2 share. */
@NullMarked
package io.dmutex.peer.internal.net;

import org.jspecify.annotations.NullMarked;
