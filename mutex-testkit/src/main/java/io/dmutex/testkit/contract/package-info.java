/** The contract suite, and what a backend supplies to run it. */
@NullMarked
package io.dmutex.testkit.contract;

import org.jspecify.annotations.NullMarked;
