/** The backend behind the fake. Not for users. */
@NullMarked
package io.dmutex.testkit.fake.internal;

import org.jspecify.annotations.NullMarked;
