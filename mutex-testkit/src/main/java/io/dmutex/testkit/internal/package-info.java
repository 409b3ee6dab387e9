/** Plumbing shared by the testkit's packages. Not for use outside it. */
@NullMarked
package io.dmutex.testkit.internal;

import org.jspecify.annotations.NullMarked;
