package io.dmutex.spring.internal.method;

import io.dmutex.spring.WithMutex;
import io.dmutex.spring.internal.selfcall.SelfCallCheck;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.expression.BeanFactoryResolver;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.expression.ExpressionException;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.expression.spel.support.StandardTypeLocator;
import org.springframework.util.ClassUtils;

/** The annotated methods of a context's classes. Reading a class checks all of its annotations. */
public final class LockedMethods {
  private final ConfigurableApplicationContext context;
  private final StandardEvaluationContext shared = new StandardEvaluationContext();
  private final Map<Class<?>, Map<Method, LockedMethod>> byClass = new ConcurrentHashMap<>();

  /** Reads annotations with that context's properties and beans. */
  public LockedMethods(ConfigurableApplicationContext context) {
    this.context = context;
    shared.setBeanResolver(new BeanFactoryResolver(context));
    shared.setTypeLocator(new StandardTypeLocator(context.getClassLoader()));
  }

  /** Tells whether a call of the method on an instance of the class takes a lock. */
  public boolean isLocked(Method method, Class<?> targetClass) {
    return find(method, targetClass) != null;
  }

  /** Returns what applies to an intercepted call of an annotated method. */
  public LockedMethod calledBy(MethodInvocation invocation) {
    Class<?> targetClass = AopUtils.getTargetClass(Objects.requireNonNull(invocation.getThis()));
    return Objects.requireNonNull(find(invocation.getMethod(), targetClass));
  }

  private @Nullable LockedMethod find(Method method, Class<?> targetClass) {
    Map<Method, LockedMethod> methods = of(targetClass);
    return methods.isEmpty()
        ? null
        : methods.get(AopUtils.getMostSpecificMethod(method, targetClass));
  }

  /**
   * Checks every bean, lazy ones too, and that each one that exists has the advisor in its proxy.
   *
   * @return whether any bean has an annotated method
   */
  public boolean checkAllBeans(Advisor advisor) {
    ConfigurableListableBeanFactory beans = context.getBeanFactory();
    boolean any = false;
    for (String name : beans.getBeanNamesForType(Object.class, true, false)) {
      Object bean = beans.getSingleton(name);
      if (bean == null || bean instanceof FactoryBean) {
        Class<?> type = beans.getType(name, false);
        any |= type != null && !of(type).isEmpty();
      } else if (!TestDoubles.isOne(bean, beans)) {
        for (var method : of(AopProxyUtils.ultimateTargetClass(bean)).entrySet()) {
          String obstacle = ProxyCheck.obstacleIn(bean, advisor, method.getKey()).orElse(null);
          if (obstacle != null) {
            throw new IllegalStateException("Bad " + method.getValue() + ": " + obstacle);
          }
          any = true;
        }
      }
    }
    return any;
  }

  /** Returns the annotated methods of a class. */
  public Map<Method, LockedMethod> of(Class<?> targetClass) {
    return byClass.computeIfAbsent(ClassUtils.getUserClass(targetClass), this::read);
  }

  private Map<Method, LockedMethod> read(Class<?> type) {
    if (!AnnotationUtils.isCandidateClass(type, WithMutex.class)) {
      return Map.of();
    }
    Map<Method, LockedMethod> methods = new HashMap<>();
    MethodIntrospector.MetadataLookup<MergedAnnotation<WithMutex>> lookup =
        LockedMethods::annotationOn;
    MethodIntrospector.selectMethods(type, lookup)
        .forEach(
            (method, found) ->
                methods.put(
                    AopUtils.getMostSpecificMethod(method, type), read(type, method, found)));
    if (!methods.isEmpty()) {
      Map<Method, SelfCallCheck.Locks> locks = new HashMap<>();
      methods.forEach((method, locked) -> locks.put(method, locked.forSelfCallCheck()));
      SelfCallCheck.run(type, locks);
    }
    return methods;
  }

  private LockedMethod read(
      Class<?> targetClass, Method method, MergedAnnotation<WithMutex> found) {
    // A repository is itself a proxy, and its interface is what its author knows.
    Class<?> type = Proxy.isProxyClass(targetClass) ? method.getDeclaringClass() : targetClass;
    try {
      ProxyCheck.obstacleIn(type, method)
          .ifPresent(
              why -> {
                throw new IllegalArgumentException(why);
              });
      return new LockedMethod(type, method, found, context, shared);
    } catch (IllegalArgumentException | ExpressionException e) {
      throw new IllegalStateException(
          "Bad " + LockedMethod.titleOf(type, method) + ": " + e.getMessage());
    }
  }

  private static @Nullable MergedAnnotation<WithMutex> annotationOn(Method method) {
    MergedAnnotation<WithMutex> found =
        MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY).get(WithMutex.class);
    return found.isPresent() ? found : null;
  }
}
