package io.dmutex.spring.internal.selfcall;

import java.util.List;

/**
 * A call in a method's bytecode. A lambda or method reference counts as a call where it is made.
 *
 * @param owner the internal name of the class that the instruction names
 * @param signature the method's name and descriptor
 * @param virtual whether the receiver's class chooses the implementation
 * @param operands the receiver, if there is one, and then the arguments. Each says where its value
 *     came from: {@code $0} is the calling method's own first operand, {@code $1.id} a property of
 *     its second, and {@link #UNKNOWN} anything else.
 */
record Invocation(String owner, String signature, boolean virtual, List<String> operands) {
  static final String UNKNOWN = "?";

  /** Returns an origin without its properties. */
  static String rootOf(String origin) {
    int dot = origin.indexOf('.');
    return dot < 0 ? origin : origin.substring(0, dot);
  }
}
