package io.dmutex.spring.internal.selfcall;

import static io.dmutex.spring.internal.selfcall.Invocation.UNKNOWN;

import io.dmutex.spi.Limits;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.asm.Type;
import org.springframework.util.ClassUtils;

/**
 * Follows {@code this} from each method that can be called from outside a bean, through its other
 * methods, lambdas and inner classes. A call of an annotated method on it is a mistake, unless the
 * method where the walk began takes the same locks, shares them with no more holders, and keeps
 * them for as long: a blocking caller does not cover a future or a publisher.
 *
 * <p>Locks are compared as templates, with each argument replaced by where it came from. So {@code
 * "order:#{#order.id}"} on a caller covers {@code "order:#{#id}"} in {@code pay(order.id())}.
 */
public final class SelfCallCheck {
  /**
   * What one method's annotation locks.
   *
   * @param title how a message names the method
   * @param templates its names, with arguments as {@code #p0} and so on
   * @param limit how many holders its form admits
   * @param isAsync whether it keeps them until a future or publisher has ended
   */
  public record Locks(String title, List<String> templates, int limit, boolean isAsync) {}

  private static final Locks NO_LOCKS = new Locks("", List.of(), Limits.SHARED, false);
  private static final String THIS = "this";
  private static final Pattern PARAMETER = Pattern.compile("#p(\\d+)\\b");
  private static final Pattern GETTER = Pattern.compile("\\.(?:get(?=\\p{Lu}))?(\\w)(\\w*)\\(\\)");

  /** Ends the walk of a recursion such as {@code visit(node.next())}. */
  private static final int MAX_ORIGIN_LENGTH = 80;

  private final Class<?> type;
  private final Map<Method, Locks> annotated;
  private final Map<String, Method> lockedBySignature = new HashMap<>();

  /** By internal name, in the order in which the JVM looks for a method. */
  private final Map<String, Class<?>> hierarchy = new LinkedHashMap<>();

  private final Map<String, Map<String, List<Invocation>>> code = new HashMap<>();

  private SelfCallCheck(Class<?> type, Map<Method, Locks> annotated) {
    this.type = type;
    this.annotated = annotated;
    annotated.keySet().forEach(method -> lockedBySignature.put(signatureOf(method), method));
    for (Class<?> level = type;
        level != null && level != Object.class;
        level = level.getSuperclass()) {
      hierarchy.put(Type.getInternalName(level), level);
    }
    ClassUtils.getAllInterfacesForClassAsSet(type).forEach(this::addInterface);
  }

  /**
   * Checks a bean's class, given the locks of each annotated method.
   *
   * @throws IllegalStateException if an annotated method can run without its lock
   */
  public static void run(Class<?> type, Map<Method, Locks> annotated) {
    SelfCallCheck check = new SelfCallCheck(type, annotated);
    for (Class<?> level : check.hierarchy.values()) {
      for (Method method : level.getDeclaredMethods()) {
        if (isCalledFromOutside(method) && !isConvenience(method)) {
          check.walkFrom(AopUtils.getMostSpecificMethod(method, type), method);
        }
      }
    }
    for (Constructor<?> constructor : type.getDeclaredConstructors()) {
      check.new Walk("the constructor of " + type.getName(), List.of(), NO_LOCKS)
          .enter(
              Type.getInternalName(type),
              "<init>" + Type.getConstructorDescriptor(constructor),
              List.of(THIS));
    }
  }

  /** Spring also calls private methods that are annotated, as with {@code @PostConstruct}. */
  private static boolean isCalledFromOutside(Method method) {
    int modifiers = method.getModifiers();
    return !method.isSynthetic()
        && !Modifier.isStatic(modifiers)
        && (!Modifier.isPrivate(modifiers) || method.getAnnotations().length > 0);
  }

  /** Such as {@code Consumer.andThen}, which a bean inherits whether or not anybody uses it. */
  private static boolean isConvenience(Method method) {
    String declarer = method.getDeclaringClass().getName();
    return method.isDefault()
        && (declarer.startsWith("java.") || declarer.startsWith("org.springframework."));
  }

  private void walkFrom(Method method, Method declared) {
    List<String> operands = new ArrayList<>(List.of(THIS));
    for (int i = 0; i < method.getParameterCount(); i++) {
      operands.add("#p" + i);
    }
    // A repository's class is a proxy, whose code is in the default methods of its interfaces.
    Class<?> author =
        (Proxy.isProxyClass(method.getDeclaringClass()) ? declared : method).getDeclaringClass();
    new Walk(
            author.getName() + "." + method.getName(),
            locksOf(method, operands),
            declaredBy(method))
        .enter(Type.getInternalName(author), signatureOf(method), operands);
  }

  private void addInterface(Class<?> face) {
    hierarchy.put(Type.getInternalName(face), face);
    Arrays.stream(face.getInterfaces()).forEach(this::addInterface);
  }

  private Locks declaredBy(Method method) {
    return annotated.getOrDefault(method, NO_LOCKS);
  }

  /** Returns the method's templates, with these operands for its parameters. */
  private List<String> locksOf(Method method, List<String> operands) {
    List<String> locks = new ArrayList<>();
    for (String template : declaredBy(method).templates()) {
      String bound =
          PARAMETER
              .matcher(template)
              .replaceAll(
                  found ->
                      Matcher.quoteReplacement(
                          operand(operands, 1 + Integer.parseInt(found.group(1)))));
      locks.add(
          GETTER
              .matcher(bound)
              .replaceAll(found -> "." + found.group(1).toLowerCase(Locale.ROOT) + found.group(2)));
    }
    return locks;
  }

  private Map<String, List<Invocation>> codeOf(String className) {
    return code.computeIfAbsent(className, name -> CallScanner.scan(name, type.getClassLoader()));
  }

  /** Returns the class whose code a call runs, if that is the bean's own. */
  private @Nullable String implementerOf(Invocation call) {
    Class<?> named = hierarchy.get(call.owner());
    if (named == null) {
      return null;
    }
    // Since Java 11, private methods are called with the instruction for virtual ones.
    boolean isPrivate =
        Arrays.stream(named.getDeclaredMethods())
            .anyMatch(
                m ->
                    Modifier.isPrivate(m.getModifiers())
                        && signatureOf(m).equals(call.signature()));
    Class<?> start = call.virtual() && !isPrivate ? type : named;
    return hierarchy.values().stream()
        .filter(level -> level.isAssignableFrom(start))
        .map(Type::getInternalName)
        .filter(name -> codeOf(name).containsKey(call.signature()))
        .findFirst()
        .orElse(null);
  }

  private boolean isInnerClass(String className) {
    return !hierarchy.containsKey(className)
        && hierarchy.keySet().stream().anyMatch(outer -> className.startsWith(outer + "$"));
  }

  private static String operand(List<String> operands, int index) {
    return index < operands.size() ? operands.get(index) : UNKNOWN;
  }

  private static String signatureOf(Method method) {
    return method.getName() + Type.getMethodDescriptor(method);
  }

  /** All that can run on {@code this} during one call from outside. */
  private final class Walk {
    private final String caller;
    private final List<String> held;
    private final Locks declared;
    private final Set<List<Object>> entered = new HashSet<>();

    Walk(String caller, List<String> held, Locks declared) {
      this.caller = caller;
      this.held = held;
      this.declared = declared;
    }

    void enter(String owner, String signature, List<String> operands) {
      if (entered.add(List.of(owner, signature, operands))) {
        for (Invocation call : codeOf(owner).getOrDefault(signature, List.of())) {
          List<String> passed =
              call.operands().stream().map(origin -> resolve(origin, operands)).toList();
          if (passed.contains(THIS)) {
            follow(call, passed, signature);
          }
        }
      }
    }

    private void follow(Invocation call, List<String> passed, String from) {
      if (isInnerClass(call.owner())) {
        enterInnerClass(call, passed);
        return;
      }
      String implementer = implementerOf(call);
      Method locked = lockedBySignature.get(call.signature());
      boolean extendsOverridden = !call.virtual() && call.signature().equals(from);
      if (locked != null
          && hierarchy.containsKey(call.owner())
          && passed.get(0).equals(THIS)
          && !extendsOverridden) {
        // The walk that begins at the annotated method covers what that calls in turn.
        requireHeld(locked, passed);
      } else if (implementer != null && (!call.virtual() || passed.get(0).equals(THIS))) {
        enter(implementer, call.signature(), passed);
      }
    }

    /** Anyone who gets an object that keeps {@code this} as its outer one may call its methods. */
    private void enterInnerClass(Invocation call, List<String> passed) {
      enter(call.owner(), call.signature(), passed);
      if (call.signature().startsWith("<init>")) {
        codeOf(call.owner()).keySet().forEach(method -> enter(call.owner(), method, List.of(THIS)));
      }
    }

    private void requireHeld(Method locked, List<String> passed) {
      Locks wanted = declaredBy(locked);
      if (!held.containsAll(locksOf(locked, passed))) {
        throw new IllegalStateException(
            ("Bad %s: %s calls it on this, not on the bean's proxy, so it would run"
                    + " without its lock. Call it through another bean, or give the caller the same"
                    + " lock and pass on the arguments that name it unchanged")
                .formatted(wanted.title(), caller));
      }
      if (wanted.limit() < declared.limit()) {
        throw new IllegalStateException(
            ("Bad %s: %s calls it on this, and shares the lock with more holders than it allows."
                    + " Give the caller the same form of the lock")
                .formatted(wanted.title(), caller));
      }
      if (wanted.isAsync() && !declared.isAsync()) {
        throw new IllegalStateException(
            ("Bad %s: %s calls it on this, and releases the lock when it returns, so the future or"
                    + " publisher could run without it. Have the caller return that result, or"
                    + " move the work to a method without the annotation")
                .formatted(wanted.title(), caller));
      }
    }

    /** Turns an origin in a callee's terms into one in the terms of the walk's first method. */
    private String resolve(String origin, List<String> operands) {
      String root = Invocation.rootOf(origin);
      if (root.equals(UNKNOWN)) {
        return UNKNOWN;
      }
      String value = operand(operands, Integer.parseInt(root.substring(1)));
      String properties = origin.substring(root.length());
      boolean traceable =
          value.startsWith("#") && value.length() + properties.length() <= MAX_ORIGIN_LENGTH;
      return properties.isEmpty() || traceable ? value + properties : UNKNOWN;
    }
  }
}
