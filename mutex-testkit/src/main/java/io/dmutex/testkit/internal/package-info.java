/** Plumbing shared by the testkit's packages. Not for use outside this repository. */
@NullMarked
package io.dmutex.testkit.internal;

import org.jspecify.annotations.NullMarked;
