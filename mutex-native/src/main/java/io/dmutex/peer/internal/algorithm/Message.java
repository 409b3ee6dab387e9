package io.dmutex.peer.internal.algorithm;

/** An immutable value that one process sends to another. */
public interface Message {}
