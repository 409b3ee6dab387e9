/** Makes the client from the properties, and shuts it down gently. */
@NullMarked
package io.dmutex.spring.internal.client;

import org.jspecify.annotations.NullMarked;
