/** Text on its way in and out, the same in every locale. */
@NullMarked
package io.dmutex.cli.internal.text;

import org.jspecify.annotations.NullMarked;
