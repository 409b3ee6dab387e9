/** The backend as the engine sees it. Not for users. */
@NullMarked
package io.dmutex.zookeeper.internal;

import org.jspecify.annotations.NullMarked;
