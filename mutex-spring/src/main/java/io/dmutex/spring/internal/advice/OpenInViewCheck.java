package io.dmutex.spring.internal.advice;

import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContext;
import org.springframework.util.ClassUtils;

/** Refuses Boot's default of one persistence context for a whole web request. */
final class OpenInViewCheck {
  private static final String PROPERTY = "spring.jpa.open-in-view";
  private static final String INTERCEPTOR =
      "org.springframework.orm.jpa.support.OpenEntityManagerInViewInterceptor";

  private OpenInViewCheck() {}

  static void run(ApplicationContext context) {
    ClassLoader loader = context.getClassLoader();
    if (ClassUtils.isPresent(INTERCEPTOR, loader)
        && context.getBeanNamesForType(
                    ClassUtils.resolveClassName(INTERCEPTOR, loader), true, false)
                .length
            > 0
        && !Binder.get(context.getEnvironment()).bind(PROPERTY, String.class).isBound()) {
      throw new IllegalStateException(
          ("%1$s is on by default, and that defeats locks: if a request reads an entity before it"
                  + " takes a lock, JPA gives it the same stale copy under the lock, and another holder's"
                  + " update is lost. Set %1$s=false. Or set it to true, if every entity that you change"
                  + " under a lock has a @Version or is refreshed there")
              .formatted(PROPERTY));
    }
  }
}
