package io.dmutex.spring.internal.selfcall;

import static io.dmutex.spring.internal.selfcall.Invocation.UNKNOWN;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.ConstantDynamic;
import org.springframework.asm.Handle;
import org.springframework.asm.Label;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;
import org.springframework.core.io.ClassPathResource;

/**
 * Lists the calls in one method's bytecode, and where their operands came from. That tells {@code
 * this.pay(id)} from {@code other.pay(id)}. It uses Spring's copy of ASM, which reads the class
 * files of every Java version but has no analyzer.
 */
final class CallScanner extends MethodVisitor implements Opcodes {
  private static final Pattern BOXING =
      Pattern.compile("java/lang/(Long|Integer)\\.(valueOf\\([JI]\\)|longValue|intValue).*");

  private final List<Invocation> calls;
  private final Map<Integer, String> locals = new HashMap<>();
  private final Set<String> reassigned = new HashSet<>();
  private final Map<Label, OperandStack> jumps = new HashMap<>();
  private final int parameterSlots;
  private OperandStack stack = new OperandStack();
  private boolean fallsThrough = true;

  CallScanner(int access, String descriptor, List<Invocation> calls) {
    super(SpringAsmInfo.ASM_VERSION);
    this.calls = calls;
    int slot = 0;
    for (int size : operandSizes((access & ACC_STATIC) == 0, descriptor)) {
      locals.put(slot, "$" + locals.size());
      slot += size;
    }
    parameterSlots = slot;
  }

  /** Returns the calls of each method by its signature; nothing if there is no class file. */
  static Map<String, List<Invocation>> scan(String className, @Nullable ClassLoader loader) {
    Map<String, List<Invocation>> methods = new HashMap<>();
    ClassVisitor visitor =
        new ClassVisitor(SpringAsmInfo.ASM_VERSION) {
          @Override
          public @Nullable MethodVisitor visitMethod(
              int access, String name, String descriptor, String generic, String[] exceptions) {
            return (access & ACC_ABSTRACT) != 0
                ? null
                : new CallScanner(
                    access,
                    descriptor,
                    methods.computeIfAbsent(name + descriptor, key -> new ArrayList<>()));
          }
        };
    try (InputStream file = new ClassPathResource(className + ".class", loader).getInputStream()) {
      new ClassReader(file).accept(visitor, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
    } catch (IOException generated) {
      return Map.of();
    }
    return methods;
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String name, String descriptor, boolean onInterface) {
    List<String> operands = popOperands(opcode != INVOKESTATIC, descriptor);
    calls.add(
        new Invocation(
            owner,
            name + descriptor,
            opcode == INVOKEVIRTUAL || opcode == INVOKEINTERFACE,
            operands));
    String result = UNKNOWN;
    if (BOXING.matcher(owner + "." + name + descriptor).matches()) {
      result = operands.get(0);
    } else if (opcode != INVOKESTATIC && operands.size() == 1) {
      result = operands.get(0) + "." + name + "()";
    }
    stack.push(result, Type.getReturnType(descriptor).getSize());
  }

  @Override
  public void visitInvokeDynamicInsn(
      String name, String descriptor, Handle factory, Object... constants) {
    List<String> captured = popOperands(false, descriptor);
    if (factory.getOwner().equals("java/lang/invoke/LambdaMetafactory")
        && constants[1] instanceof Handle body) {
      boolean virtual = body.getTag() == H_INVOKEVIRTUAL || body.getTag() == H_INVOKEINTERFACE;
      calls.add(
          new Invocation(body.getOwner(), body.getName() + body.getDesc(), virtual, captured));
    }
    stack.push(UNKNOWN, Type.getReturnType(descriptor).getSize());
  }

  @Override
  public void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
    int size = Type.getType(descriptor).getSize();
    switch (opcode) {
      // An inner object stands for its outer one, which the compiler keeps in this$0.
      case GETFIELD ->
          stack.push(stack.pop(1) + (name.startsWith("this$") ? "" : "." + name), size);
      case GETSTATIC -> stack.push(UNKNOWN, size);
      case PUTFIELD -> stack.pop(size + 1);
      default -> stack.pop(size);
    }
  }

  @Override
  public void visitVarInsn(int opcode, int slot) {
    int size = opcode == LLOAD || opcode == DLOAD || opcode == LSTORE || opcode == DSTORE ? 2 : 1;
    if (opcode <= ALOAD) {
      stack.push(locals.getOrDefault(slot, UNKNOWN), size);
    } else {
      store(slot, stack.pop(size));
    }
  }

  @Override
  public void visitIincInsn(int slot, int increment) {
    store(slot, UNKNOWN);
  }

  @Override
  public void visitInsn(int opcode) {
    if ((opcode >= IRETURN && opcode <= RETURN) || opcode == ATHROW) {
      fallsThrough = false;
    } else {
      stack.apply(opcode);
    }
  }

  @Override
  public void visitIntInsn(int opcode, int operand) {
    stack.compute(opcode == NEWARRAY ? 1 : 0, 1);
  }

  @Override
  public void visitTypeInsn(int opcode, String type) {
    if (opcode != CHECKCAST) {
      stack.compute(opcode == NEW ? 0 : 1, 1);
    }
  }

  @Override
  public void visitLdcInsn(Object constant) {
    boolean wide = constant instanceof Long || constant instanceof Double;
    stack.push(
        UNKNOWN, constant instanceof ConstantDynamic dynamic ? dynamic.getSize() : wide ? 2 : 1);
  }

  @Override
  public void visitMultiANewArrayInsn(String descriptor, int dimensions) {
    stack.compute(dimensions, 1);
  }

  @Override
  public void visitJumpInsn(int opcode, Label target) {
    stack.pop(opcode == GOTO ? 0 : opcode >= IF_ICMPEQ && opcode <= IF_ACMPNE ? 2 : 1);
    jumpTo(target);
    fallsThrough = opcode != GOTO;
  }

  @Override
  public void visitTableSwitchInsn(int min, int max, Label otherwise, Label... cases) {
    visitLookupSwitchInsn(otherwise, new int[0], cases);
  }

  @Override
  public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] cases) {
    stack.pop(1);
    jumpTo(otherwise);
    Arrays.stream(cases).forEach(this::jumpTo);
    fallsThrough = false;
  }

  @Override
  public void visitTryCatchBlock(Label start, Label end, Label handler, String type) {
    OperandStack thrown = new OperandStack();
    thrown.push(UNKNOWN, 1);
    jumps.put(handler, thrown);
  }

  @Override
  public void visitLabel(Label label) {
    OperandStack jumped = jumps.get(label);
    if (jumped != null) {
      stack = fallsThrough ? stack.merge(jumped) : jumped;
      fallsThrough = true;
    }
  }

  /** In a loop, a parameter's new value also reaches the calls that stand before the assignment. */
  @Override
  public void visitEnd() {
    for (Invocation call : calls) {
      call.operands()
          .replaceAll(origin -> reassigned.contains(Invocation.rootOf(origin)) ? UNKNOWN : origin);
    }
  }

  private void jumpTo(Label target) {
    jumps.merge(target, stack.copy(), OperandStack::merge);
  }

  /** A variable may get different values on different paths, so only {@code this} is followed. */
  private void store(int slot, String origin) {
    if (slot < parameterSlots) {
      reassigned.add(locals.getOrDefault(slot, UNKNOWN));
    } else {
      locals.put(slot, origin.equals("$0") ? origin : UNKNOWN);
    }
  }

  private List<String> popOperands(boolean hasReceiver, String descriptor) {
    List<Integer> sizes = operandSizes(hasReceiver, descriptor);
    List<String> operands = new ArrayList<>();
    for (int i = sizes.size() - 1; i >= 0; i--) {
      operands.add(0, stack.pop(sizes.get(i)));
    }
    return operands;
  }

  private static List<Integer> operandSizes(boolean hasReceiver, String descriptor) {
    List<Integer> sizes = new ArrayList<>(hasReceiver ? List.of(1) : List.of());
    Arrays.stream(Type.getArgumentTypes(descriptor)).forEach(type -> sizes.add(type.getSize()));
    return sizes;
  }
}
