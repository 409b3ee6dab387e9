package io.dmutex.spring.internal.selfcall;

import static io.dmutex.spring.internal.selfcall.Invocation.UNKNOWN;

import java.util.ArrayList;
import java.util.List;
import org.springframework.asm.Opcodes;

/**
 * The JVM's operand stack, with each slot's origin for its value. A long or double has two slots.
 */
final class OperandStack implements Opcodes {
  /** For the conversions from {@code I2L} to {@code I2S}: the slots that each takes and gives. */
  private static final String TAKEN_BY_CONVERSION = "111222111222111";

  private static final String GIVEN_BY_CONVERSION = "212112122121111";

  private final List<String> slots = new ArrayList<>();

  void push(String origin, int size) {
    for (int i = 0; i < size; i++) {
      slots.add(i == 0 ? origin : UNKNOWN);
    }
  }

  /** Takes a value of that size, and returns its origin. */
  String pop(int size) {
    String origin = UNKNOWN;
    for (int i = 0; i < size && !slots.isEmpty(); i++) {
      origin = slots.remove(slots.size() - 1);
    }
    return origin;
  }

  /** Takes slots, and gives others whose origin is unknown. */
  void compute(int taken, int given) {
    pop(taken);
    push(UNKNOWN, given);
  }

  OperandStack copy() {
    OperandStack copy = new OperandStack();
    copy.slots.addAll(slots);
    return copy;
  }

  /** Joins the stack of another path to the same instruction. What may be {@code this}, is. */
  OperandStack merge(OperandStack other) {
    for (int i = 0; i < Math.min(slots.size(), other.slots.size()); i++) {
      List<String> both = List.of(slots.get(i), other.slots.get(i));
      if (!both.get(0).equals(both.get(1))) {
        slots.set(i, both.contains("$0") ? "$0" : UNKNOWN);
      }
    }
    return this;
  }

  /** Applies an instruction that has no operand in the code (JVM specification, chapter 6). */
  void apply(int opcode) {
    // From IADD to LXOR, the instructions for longs and doubles have the odd codes.
    int size = 1 + opcode % 2;
    if (opcode >= DUP && opcode <= DUP2_X2) {
      duplicate(1 + (opcode - DUP) / 3, (opcode - DUP) % 3);
    } else if (opcode >= INEG && opcode <= DNEG) {
      compute(size, size);
    } else if (opcode >= ISHL && opcode <= LUSHR) {
      compute(size + 1, size);
    } else if (opcode >= IADD && opcode <= LXOR) {
      compute(2 * size, size);
    } else if (opcode >= I2L && opcode <= I2S) {
      compute(
          TAKEN_BY_CONVERSION.charAt(opcode - I2L) - '0',
          GIVEN_BY_CONVERSION.charAt(opcode - I2L) - '0');
    } else {
      switch (opcode) {
        case NOP -> {}
        case LCONST_0, LCONST_1, DCONST_0, DCONST_1 -> compute(0, 2);
        case LALOAD, DALOAD -> compute(2, 2);
        case IALOAD, FALOAD, AALOAD, BALOAD, CALOAD, SALOAD, FCMPL, FCMPG -> compute(2, 1);
        case LASTORE, DASTORE -> pop(4);
        case IASTORE, FASTORE, AASTORE, BASTORE, CASTORE, SASTORE -> pop(3);
        case POP, MONITORENTER, MONITOREXIT -> pop(1);
        case POP2 -> pop(2);
        case SWAP -> {
          duplicate(1, 1);
          pop(1);
        }
        case LCMP, DCMPL, DCMPG -> compute(4, 1);
        case ARRAYLENGTH -> compute(1, 1);
        default -> compute(0, 1); // The other constants.
      }
    }
  }

  /** Copies the top slots to below so many others. */
  private void duplicate(int count, int below) {
    int top = slots.size() - count;
    if (top >= below) {
      slots.addAll(top - below, List.copyOf(slots.subList(top, slots.size())));
    }
  }
}
