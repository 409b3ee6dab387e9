/** Runs the contract's cases side by side, and gives each its clients. */
@NullMarked
package io.dmutex.contract.internal.run;

import org.jspecify.annotations.NullMarked;
