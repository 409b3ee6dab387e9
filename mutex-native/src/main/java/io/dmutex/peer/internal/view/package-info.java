/** The failure layer: who is in the group, and until when a member may trust its holds. */
@NullMarked
package io.dmutex.peer.internal.view;

import org.jspecify.annotations.NullMarked;
