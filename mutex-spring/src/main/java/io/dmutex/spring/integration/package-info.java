/** Any backend as Spring Integration's lock registry. */
@NullMarked
package io.dmutex.spring.integration;

import org.jspecify.annotations.NullMarked;
