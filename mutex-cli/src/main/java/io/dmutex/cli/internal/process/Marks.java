package io.dmutex.cli.internal.process;

/**
 * What a command hands down to all that it starts, and so tells its orphans from strangers. Some
 * programs clear the environment and some close descriptors, but few do both.
 *
 * @param variable a {@code NAME=value} that only the command was started with
 * @param descriptor the number under which it has a pipe of ours
 */
record Marks(String variable, int descriptor) {
  boolean areOn(ProcessFacts process) {
    return process.sharesDescriptor(descriptor) || process.hasVariable(variable);
  }
}
