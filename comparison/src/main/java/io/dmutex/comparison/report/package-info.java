/** Turns results into goals, tables, charts and one page. */
@NullMarked
package io.dmutex.comparison.report;

import org.jspecify.annotations.NullMarked;
