/** The contract's cases, one class for each promise or part of the API. */
@NullMarked
package io.dmutex.contract.internal.cases;

import org.jspecify.annotations.NullMarked;
