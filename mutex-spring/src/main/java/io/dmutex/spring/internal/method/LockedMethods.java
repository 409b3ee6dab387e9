package io.dmutex.spring.internal.method;

import io.dmutex.MutexClient;
import io.dmutex.spring.WhileLeader;
import io.dmutex.spring.WithMutex;
import io.dmutex.spring.internal.selfcall.SelfCallCheck;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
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
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;
import org.springframework.expression.ExpressionException;
import org.springframework.expression.spel.support.StandardEvaluationContext;
import org.springframework.expression.spel.support.StandardTypeLocator;
import org.springframework.util.ClassUtils;

/** The annotated methods of a context's classes. Reading a class checks all of its annotations. */
public final class LockedMethods {
  /** A bean, as others see it, and one of its {@link WhileLeader} methods. */
  public record Candidate(Object bean, LeaderMethod method) {}

  private final ConfigurableApplicationContext context;
  private final StandardEvaluationContext shared = new StandardEvaluationContext();
  private final Map<Class<?>, Map<Method, AnnotatedMethod>> byClass = new ConcurrentHashMap<>();

  /** Reads annotations with that context's properties and beans. */
  public LockedMethods(ConfigurableApplicationContext context) {
    this.context = context;
    shared.setBeanResolver(new BeanFactoryResolver(context));
    shared.setTypeLocator(new StandardTypeLocator(context.getClassLoader()));
  }

  /** Tells whether a call of the method on an instance of the class takes a lock. */
  public boolean isLocked(Method method, Class<?> targetClass) {
    return find(method, targetClass) instanceof LockedMethod;
  }

  /** Tells whether the method is a leader's work. */
  public boolean isLeaders(Method method, Class<?> targetClass) {
    return find(method, targetClass) instanceof LeaderMethod;
  }

  /** Returns what applies to an intercepted call of a {@link WithMutex} method. */
  public LockedMethod calledBy(MethodInvocation invocation) {
    return (LockedMethod) find(invocation);
  }

  /** Returns what applies to an intercepted call of a {@link WhileLeader} method. */
  public LeaderMethod leaderCalledBy(MethodInvocation invocation) {
    return (LeaderMethod) find(invocation);
  }

  /** Returns the {@link WithMutex} methods of a class. */
  public Map<Method, LockedMethod> of(Class<?> targetClass) {
    Map<Method, LockedMethod> locked = new HashMap<>();
    annotatedIn(targetClass)
        .forEach(
            (method, annotated) -> {
              if (annotated instanceof LockedMethod found) {
                locked.put(method, found);
              }
            });
    return locked;
  }

  /**
   * Checks every bean, lazy ones too: that the backend has each method's form, and that each bean
   * that exists has the method's advisor in its proxy.
   */
  public void checkAllBeans(Advisor lock, Advisor leaderGuard) {
    ConfigurableListableBeanFactory beans = context.getBeanFactory();
    for (String name : beans.getBeanNamesForType(Object.class, true, false)) {
      Object bean = beans.getSingleton(name);
      for (var entry : annotatedInBean(name).entrySet()) {
        AnnotatedMethod method = entry.getValue();
        if (bean != null && !(bean instanceof FactoryBean)) {
          Advisor advisor = method instanceof LeaderMethod ? leaderGuard : lock;
          String obstacle = ProxyCheck.obstacleIn(bean, advisor, entry.getKey()).orElse(null);
          if (obstacle != null) {
            throw new IllegalStateException("Bad " + method + ": " + obstacle);
          }
        }
        // Also throws if there are several clients and none is primary.
        method.form().checkBackend(context.getBean(MutexClient.class), method.toString());
      }
    }
  }

  /** Finds every {@link WhileLeader} method, and creates its bean if that is lazy. */
  public List<Candidate> candidates() {
    ConfigurableListableBeanFactory beans = context.getBeanFactory();
    List<Candidate> candidates = new ArrayList<>();
    for (String name : beans.getBeanNamesForType(Object.class, true, false)) {
      for (AnnotatedMethod method : annotatedInBean(name).values()) {
        if (method instanceof LeaderMethod leader) {
          if (!beans.isSingleton(name)) {
            throw new IllegalStateException("Bad " + leader + ": its bean must be a singleton");
          }
          leader.name(); // A bad one fails the start before any candidate stands.
          candidates.add(new Candidate(beans.getBean(name), leader));
        }
      }
    }
    return candidates;
  }

  private AnnotatedMethod find(MethodInvocation invocation) {
    Class<?> targetClass = AopUtils.getTargetClass(Objects.requireNonNull(invocation.getThis()));
    return Objects.requireNonNull(find(invocation.getMethod(), targetClass));
  }

  private @Nullable AnnotatedMethod find(Method method, Class<?> targetClass) {
    Map<Method, AnnotatedMethod> methods = annotatedIn(targetClass);
    return methods.isEmpty()
        ? null
        : methods.get(AopUtils.getMostSpecificMethod(method, targetClass));
  }

  /** Creates no bean, and finds nothing in a test's stand-in for one. */
  private Map<Method, AnnotatedMethod> annotatedInBean(String name) {
    ConfigurableListableBeanFactory beans = context.getBeanFactory();
    Object bean = beans.getSingleton(name);
    if (bean == null || bean instanceof FactoryBean) {
      Class<?> type = beans.getType(name, false);
      return type == null ? Map.of() : annotatedIn(type);
    }
    return TestDoubles.isOne(bean, beans)
        ? Map.of()
        : annotatedIn(AopProxyUtils.ultimateTargetClass(bean));
  }

  private Map<Method, AnnotatedMethod> annotatedIn(Class<?> targetClass) {
    return byClass.computeIfAbsent(ClassUtils.getUserClass(targetClass), this::read);
  }

  private Map<Method, AnnotatedMethod> read(Class<?> type) {
    if (!AnnotationUtils.isCandidateClass(type, WithMutex.class)) {
      return Map.of();
    }
    Map<Method, AnnotatedMethod> methods = new HashMap<>();
    MethodIntrospector.MetadataLookup<MergedAnnotations> lookup = LockedMethods::annotationsOn;
    MethodIntrospector.selectMethods(type, lookup)
        .forEach(
            (method, found) ->
                methods.put(
                    AopUtils.getMostSpecificMethod(method, type), read(type, method, found)));
    if (!methods.isEmpty()) {
      Map<Method, SelfCallCheck.Locks> locks = new HashMap<>();
      methods.forEach((method, annotated) -> locks.put(method, annotated.forSelfCallCheck()));
      SelfCallCheck.run(type, locks);
    }
    return methods;
  }

  private AnnotatedMethod read(Class<?> targetClass, Method method, MergedAnnotations found) {
    // A repository is itself a proxy, and its interface is what its author knows.
    Class<?> type = Proxy.isProxyClass(targetClass) ? method.getDeclaringClass() : targetClass;
    boolean leads = found.isPresent(WhileLeader.class);
    try {
      ProxyCheck.obstacleIn(type, method)
          .ifPresent(
              why -> {
                throw new IllegalArgumentException(why);
              });
      return leads
          ? new LeaderMethod(
              type, method, found.get(WhileLeader.class).synthesize(), context, shared)
          : new LockedMethod(type, method, found.get(WithMutex.class), context, shared);
    } catch (IllegalArgumentException | ExpressionException e) {
      String title =
          LockedMethod.titleOf(leads ? WhileLeader.class : WithMutex.class, type, method);
      throw new IllegalStateException("Bad " + title + ": " + e.getMessage());
    }
  }

  /** Returns null unless one of them is ours. */
  private static @Nullable MergedAnnotations annotationsOn(Method method) {
    MergedAnnotations all = MergedAnnotations.from(method, SearchStrategy.TYPE_HIERARCHY);
    return all.isPresent(WithMutex.class) || all.isPresent(WhileLeader.class) ? all : null;
  }
}
