package io.dmutex.spring.internal.method;

import io.dmutex.MutexOptions;
import io.dmutex.internal.text.Names;
import io.dmutex.spring.WithMutex;
import io.dmutex.spring.internal.client.Property;
import io.dmutex.spring.internal.selfcall.SelfCallCheck;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.core.GenericTypeResolver;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.expression.ExpressionException;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.util.ClassUtils;

/** All that the annotation on one method of one class says, read and checked. */
public final class LockedMethod implements AnnotatedMethod {
  /** Fits a label's limit in bytes whatever the alphabet. */
  private static final int MAX_LABEL_LENGTH = 80;

  private final String title;
  private final StandardEvaluationContext shared;
  private final Arguments arguments;
  private final List<NameTemplate> templates;
  private final Form form;
  private final Class<?> returnType;
  private final ResultKind kind;
  private final boolean skipIfBusy;
  private final Duration maxWait;
  private final MutexOptions options;

  LockedMethod(
      Class<?> type,
      Method method,
      MergedAnnotation<WithMutex> found,
      ApplicationContext context,
      StandardEvaluationContext shared) {
    WithMutex annotation = found.synthesize();
    UnaryOperator<String> resolve = context.getEnvironment()::resolveRequiredPlaceholders;
    this.shared = shared;
    title = titleOf(WithMutex.class, type, method);
    // An interface's annotation speaks of the interface's parameter names.
    arguments = new Arguments(found.getSource() instanceof Method source ? source : method);
    templates = templates(annotation, resolve, new ExpressionCheck(arguments, context, shared));
    form = Form.of(annotation.shared(), annotation.permits(), resolve);
    form.checkNameCount(templates.size());
    returnType = GenericTypeResolver.resolveReturnType(method, type);
    kind = ResultKind.requireSupported(ResolvableType.forMethodReturnType(method, type));
    skipIfBusy = annotation.skipIfBusy();
    if (skipIfBusy && returnType.isPrimitive() && returnType != void.class) {
      throw new IllegalArgumentException(
          "a skipped call has no " + returnType + " to return; return void or an Optional");
    }
    maxWait =
        duration("maxWait", resolve.apply(annotation.maxWait()))
            .orElse(skipIfBusy ? Duration.ZERO : Property.maxWait(context.getEnvironment()));
    MutexOptions labelled =
        MutexOptions.defaults()
            .withLabel(labelOf(type, method))
            .withMinHold(
                duration("minHold", resolve.apply(annotation.minHold())).orElse(Duration.ZERO));
    options =
        duration("maxHold", resolve.apply(annotation.maxHold()))
            .map(labelled::withMaxHold)
            .orElse(labelled);
  }

  /** Returns the names to lock for these arguments, in lock order. */
  public List<String> names(@Nullable Object[] values) {
    StandardEvaluationContext context = new StandardEvaluationContext();
    shared.applyDelegatesTo(context);
    arguments.setIn(context, values);
    try {
      List<String> names =
          Names.inLockOrder(
              templates.stream().flatMap(template -> template.evaluate(context).stream()).toList());
      form.checkNameCount(names.size());
      return names;
    } catch (IllegalArgumentException | ExpressionException e) {
      throw new IllegalArgumentException(this + " has no lock name: " + e.getMessage(), e);
    }
  }

  @Override
  public Form form() {
    return form;
  }

  /** Returns how the method shows that its work has ended. */
  public ResultKind kind() {
    return kind;
  }

  /** Tells whether a busy lock skips the method. */
  public boolean skipIfBusy() {
    return skipIfBusy;
  }

  /** Returns what a skipped call returns, unless that is a publisher. */
  public @Nullable Object skipped() {
    if (kind == ResultKind.STAGE) {
      return CompletableFuture.completedFuture(null);
    }
    return returnType == Optional.class ? Optional.empty() : null;
  }

  /** Tells whether the declared result admits the value. */
  public boolean canReturn(Object value) {
    return returnType.isInstance(value);
  }

  /** Returns how long to wait. */
  public Duration maxWait() {
    return maxWait;
  }

  /** Returns the holds' options, with the method as their label. */
  public MutexOptions options() {
    return options;
  }

  @Override
  public String toString() {
    return title;
  }

  @Override
  public SelfCallCheck.Locks forSelfCallCheck() {
    return new SelfCallCheck.Locks(
        title,
        templates.stream().map(template -> arguments.byPosition(template.text())).toList(),
        form.limit(),
        kind != ResultKind.PLAIN);
  }

  static String titleOf(Class<?> annotation, Class<?> type, Method method) {
    return "@" + annotation.getSimpleName() + " on " + type.getName() + "." + method.getName();
  }

  static String labelOf(Class<?> type, Method method) {
    String label = ClassUtils.getShortName(type) + "." + method.getName();
    return label.substring(Math.max(0, label.length() - MAX_LABEL_LENGTH));
  }

  private static List<NameTemplate> templates(
      WithMutex annotation, UnaryOperator<String> resolve, ExpressionCheck check) {
    if (annotation.value().length == 0) {
      throw new IllegalArgumentException("it names no lock");
    }
    return Arrays.stream(annotation.value())
        .map(text -> new NameTemplate(resolve.apply(text), check))
        .toList();
  }

  private static Optional<Duration> duration(String attribute, String text) {
    return text.isEmpty() ? Optional.empty() : Optional.of(Property.nonNegative(attribute, text));
  }
}
