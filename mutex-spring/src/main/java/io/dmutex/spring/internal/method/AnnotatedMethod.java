package io.dmutex.spring.internal.method;

import io.dmutex.spring.internal.selfcall.SelfCallCheck;

/** A method that must run only under a lock. Its {@code toString} is how a message names it. */
sealed interface AnnotatedMethod permits LockedMethod, LeaderMethod {
  Form form();

  SelfCallCheck.Locks forSelfCallCheck();
}
