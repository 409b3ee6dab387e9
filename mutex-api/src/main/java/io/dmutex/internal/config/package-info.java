/** URIs, and the settings that all backends share. */
@NullMarked
package io.dmutex.internal.config;

import org.jspecify.annotations.NullMarked;
