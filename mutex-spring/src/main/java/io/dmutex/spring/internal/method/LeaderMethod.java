package io.dmutex.spring.internal.method;

import io.dmutex.Hold;
import io.dmutex.Leadership;
import io.dmutex.MutexClient;
import io.dmutex.MutexOptions;
import io.dmutex.internal.text.Names;
import io.dmutex.spring.WhileLeader;
import io.dmutex.spring.WithMutex;
import io.dmutex.spring.internal.hold.HoldScope;
import io.dmutex.spring.internal.hold.ThreadHolds;
import io.dmutex.spring.internal.selfcall.SelfCallCheck;
import java.lang.annotation.Annotation;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.springframework.aop.support.AopUtils;
import org.springframework.context.ApplicationContext;
import org.springframework.context.event.EventListener;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.expression.ExpressionException;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.annotation.Schedules;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.function.SingletonSupplier;

/** All that {@link WhileLeader} on one method of one class says, read and checked. */
public final class LeaderMethod implements AnnotatedMethod {
  private final String title;
  private final Method method;
  private final NameTemplate template;
  private final Form form;
  private final MutexOptions options;

  /** Evaluated late, since the template may refer to other beans. */
  private final SingletonSupplier<String> name;

  LeaderMethod(
      Class<?> type,
      Method method,
      WhileLeader annotation,
      ApplicationContext context,
      StandardEvaluationContext shared) {
    UnaryOperator<String> resolve = context.getEnvironment()::resolveRequiredPlaceholders;
    checkDeclaration(type, method);
    this.method = method;
    title = LockedMethod.titleOf(WhileLeader.class, type, method);
    template =
        new NameTemplate(
            resolve.apply(annotation.value()),
            new ExpressionCheck(new Arguments(method), context, shared));
    name = SingletonSupplier.of(() -> evaluateName(shared));
    form = Form.of(/* shared= */ false, annotation.permits(), resolve);
    String label = resolve.apply(annotation.label());
    options =
        MutexOptions.defaults()
            .withLabel(label.isEmpty() ? LockedMethod.labelOf(type, method) : label);
  }

  /** Returns the lock's name. */
  public String name() {
    return name.obtain();
  }

  /** Has the bean stand for the lock. A mocked client has none to stand for. */
  public Optional<Leadership> stand(MutexClient client, Object bean) {
    if (TestDoubles.isMock(client)) {
      return Optional.empty();
    }
    Method onProxy = AopUtils.selectInvocableMethod(method, bean.getClass());
    ReflectionUtils.makeAccessible(onProxy);
    return Optional.of(
        form.mutex(client, List.of(name()), options).lead(hold -> serve(onProxy, bean, hold)));
  }

  @Override
  public Form form() {
    return form;
  }

  @Override
  public SelfCallCheck.Locks forSelfCallCheck() {
    return new SelfCallCheck.Locks(
        title, List.of(template.text()), form.limit(), /* isAsync= */ false);
  }

  @Override
  public String toString() {
    return title;
  }

  private void serve(Method onProxy, Object bean, Hold hold) throws Exception {
    ThreadHolds.push(HoldScope.viewOfTerm(name(), form.limit(), hold));
    try {
      onProxy.invoke(bean, method.getParameterCount() == 0 ? new Object[0] : new Object[] {hold});
    } catch (InvocationTargetException e) {
      ReflectionUtils.rethrowException(e.getTargetException());
    } finally {
      ThreadHolds.pop();
    }
  }

  private String evaluateName(StandardEvaluationContext shared) {
    try {
      List<String> names = template.evaluate(shared);
      if (names.size() > 1) {
        throw new IllegalArgumentException("an election has one name, not " + names.size());
      }
      return Names.checkName(names.get(0));
    } catch (IllegalArgumentException | ExpressionException e) {
      throw new IllegalStateException("Bad " + title + ": " + e.getMessage(), e);
    }
  }

  private static void checkDeclaration(Class<?> type, Method method) {
    if (method.getReturnType() != void.class) {
      throw new IllegalArgumentException(
          "it must return void, and only when its work has ended, since that ends the term");
    }
    if (method.getParameterCount() > 0
        && !List.of(method.getParameterTypes()).equals(List.of(Hold.class))) {
      throw new IllegalArgumentException("it must take no parameter, or one io.dmutex.Hold");
    }
    if (has(method, Async.class) || AnnotatedElementUtils.hasAnnotation(type, Async.class)) {
      throw new IllegalArgumentException(
          "@Async would run it after its term has ended; it has a thread of its own already");
    }
    if (has(method, Scheduled.class) || has(method, Schedules.class)) {
      throw new IllegalArgumentException(
          "@Scheduled would call it on every replica; for a job that runs once a period, use"
              + " @WithMutex with skipIfBusy and minHold");
    }
    if (has(method, EventListener.class)) {
      throw new IllegalArgumentException(
          "@EventListener would call it on every replica; it starts by itself");
    }
    if (has(method, WithMutex.class)) {
      throw new IllegalArgumentException("give @WhileLeader or @WithMutex, not both");
    }
  }

  private static boolean has(Method method, Class<? extends Annotation> annotation) {
    return AnnotatedElementUtils.hasAnnotation(method, annotation);
  }
}
