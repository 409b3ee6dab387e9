package io.dmutex.internal.engine;

import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;

/** The shared and the exclusive form of one lock, each as a {@link ThreadLock}. */
record ThreadReadWriteLock(Lock readLock, Lock writeLock) implements ReadWriteLock {}
