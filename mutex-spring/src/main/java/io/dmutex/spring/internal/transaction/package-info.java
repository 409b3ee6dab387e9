/**
 * Keeps holds until transactions end, and checks them before a commit. Loaded only with spring-tx.
 */
@NullMarked
package io.dmutex.spring.internal.transaction;

import org.jspecify.annotations.NullMarked;
