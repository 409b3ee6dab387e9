/** The JVMs that contend for locks, and the locks that are broken on purpose. */
@NullMarked
package io.dmutex.comparison.faults.worker;

import org.jspecify.annotations.NullMarked;
