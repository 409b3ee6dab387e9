/** The servers that a subject needs, and the network between them and its clients. */
@NullMarked
package io.dmutex.comparison.site;

import org.jspecify.annotations.NullMarked;
