package io.dmutex.comparison.results;

import io.dmutex.comparison.subject.Subject;

/**
 * What interrupting threads in the middle of an acquire left behind.
 *
 * @param aborted the trials in which the call threw, and so told its caller that it held nothing
 * @param leftHeld the locks that another client could not get afterwards
 */
public record Interrupts(Subject subject, int trials, int aborted, int leftHeld) {}
