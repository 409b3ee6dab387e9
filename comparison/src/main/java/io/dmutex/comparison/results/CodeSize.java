package io.dmutex.comparison.results;

/** The lines of one part of dmutex, without blank lines, comments and imports. */
public record CodeSize(String part, long lines) {}
