package io.dmutex.spring.internal.method;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.core.KotlinDetector;
import org.springframework.core.annotation.MergedAnnotations;

/** Finds the methods that would run without their lock because no proxy sees the call. */
final class ProxyCheck {
  private static final Set<String> CALLBACKS =
      Set.of("jakarta.annotation.PostConstruct", "jakarta.annotation.PreDestroy");

  private ProxyCheck() {}

  /** Returns what the method's declaration does to defeat a proxy. */
  static Optional<String> obstacleIn(Class<?> type, Method method) {
    int modifiers = method.getModifiers();
    int barred = modifiers & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL);
    if (barred != 0) {
      return Optional.of("a proxy cannot intercept a " + Modifier.toString(barred) + " method");
    }
    if (Modifier.isFinal(type.getModifiers())) {
      return Optional.of("a proxy cannot extend a final class");
    }
    if ((modifiers & (Modifier.PUBLIC | Modifier.PROTECTED)) == 0
        && !method.getDeclaringClass().getPackageName().equals(type.getPackageName())) {
      return Optional.of("a proxy cannot intercept another package's package-private method");
    }
    if (isCallback(type, method)) {
      return Optional.of(
          "Spring calls init and destroy methods without the proxy; use an ApplicationRunner");
    }
    if (KotlinDetector.isSuspendingFunction(method)) {
      return Optional.of("a suspending function is not supported; return a Mono or a future");
    }
    return Optional.empty();
  }

  /** Returns why this bean, as others see it, does not lock around the method. */
  static Optional<String> obstacleIn(Object bean, Advisor ours, Method method) {
    if (!(bean instanceof Advised proxy) || !isAdvisedBy(proxy, ours)) {
      return Optional.of(
          "the bean has no proxy, because it was registered as a ready object or was created"
              + " before proxies were, as for a BeanPostProcessor");
    }
    Class<?> type = AopUtils.getTargetClass(bean);
    boolean reachable =
        !AopUtils.isJdkDynamicProxy(bean)
            || Arrays.stream(proxy.getProxiedInterfaces())
                .flatMap(face -> Arrays.stream(face.getMethods()))
                .anyMatch(exposed -> AopUtils.getMostSpecificMethod(exposed, type).equals(method));
    return reachable
        ? Optional.empty()
        : Optional.of("the bean's proxy has only its interfaces, and none declares this method");
  }

  private static boolean isAdvisedBy(Advised proxy, Advisor ours) {
    return proxy.indexOf(ours) >= 0
        || (AopProxyUtils.getSingletonTarget(proxy) instanceof Advised inner
            && isAdvisedBy(inner, ours));
  }

  private static boolean isCallback(Class<?> type, Method method) {
    String call = method.getParameterCount() == 0 ? method.getName() : "";
    return (InitializingBean.class.isAssignableFrom(type) && call.equals("afterPropertiesSet"))
        || (DisposableBean.class.isAssignableFrom(type) && call.equals("destroy"))
        || CALLBACKS.stream().anyMatch(MergedAnnotations.from(method)::isPresent);
  }
}
