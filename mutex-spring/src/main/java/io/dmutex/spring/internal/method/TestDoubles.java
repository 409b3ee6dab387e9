package io.dmutex.spring.internal.method;

import org.mockito.MockingDetails;
import org.mockito.Mockito;
import org.springframework.aop.framework.Advised;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.util.ClassUtils;

/** Recognizes what a test has put in a bean's place. That has no proxy, and needs no lock. */
final class TestDoubles {
  private static final String OVERRIDE_REGISTRY =
      "org.springframework.test.context.bean.override.internalBeanOverrideRegistry";
  private static final boolean HAS_MOCKITO =
      ClassUtils.isPresent("org.mockito.Mockito", TestDoubles.class.getClassLoader());

  private TestDoubles() {}

  /** Spring does not tell which beans a test has overridden, only that it has overridden some. */
  static boolean isOne(Object bean, ListableBeanFactory beans) {
    return !(bean instanceof Advised) && (beans.containsBean(OVERRIDE_REGISTRY) || isMock(bean));
  }

  static boolean isMock(Object bean) {
    return HAS_MOCKITO && Mocks.isMock(bean);
  }

  /** Loaded only where Mockito is. */
  private static final class Mocks {
    static boolean isMock(Object bean) {
      MockingDetails details = Mockito.mockingDetails(bean);
      return details.isMock() && !details.isSpy();
    }
  }
}
