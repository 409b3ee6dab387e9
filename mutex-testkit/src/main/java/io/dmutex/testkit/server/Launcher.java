package io.dmutex.testkit.server;

import java.io.IOException;

/** One way to run a server: a container, a process or this JVM. Calls never overlap. */
interface Launcher {
  /** Starts the server on its port with the data it has, without waiting for it to answer. */
  void start() throws IOException, InterruptedException;

  boolean isRunning();

  /** Returns once the server has ended. Only called while it runs. */
  void stop(boolean gracefully);

  /** Stops or resumes all of the running server's threads, leaving its connections open. */
  void freeze(boolean frozen) throws InterruptedException;

  /** Removes the stopped server's data, but not its role in a topology. */
  default void eraseData() throws IOException {
    erase();
  }

  /** Removes all that the stopped server has stored. It can be started again afterwards. */
  void erase() throws IOException;

  /** Returns what the server printed, to explain a failed start. */
  String log() throws IOException;
}
