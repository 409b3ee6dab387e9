/** Throwaway certificates for tests of TLS. */
@NullMarked
package io.dmutex.testkit.tls;

import org.jspecify.annotations.NullMarked;
