/** Runs the contract's cases side by side, and gives each its clients. */
@NullMarked
package io.dmutex.testkit.contract.internal.run;

import org.jspecify.annotations.NullMarked;
