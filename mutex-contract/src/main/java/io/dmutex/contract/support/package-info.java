/** What the tests of this repository's modules share, outside the contract's cases. */
@NullMarked
package io.dmutex.contract.support;

import org.jspecify.annotations.NullMarked;
