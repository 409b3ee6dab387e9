package io.dmutex.spring.internal.advice;

import static org.springframework.beans.factory.config.BeanDefinition.ROLE_INFRASTRUCTURE;

import io.dmutex.MutexClient;
import io.dmutex.spring.internal.call.Call;
import io.dmutex.spring.internal.call.ReactiveCall;
import io.dmutex.spring.internal.client.Property;
import io.dmutex.spring.internal.lifecycle.RunningCalls;
import io.dmutex.spring.internal.method.LockedMethods;
import io.dmutex.spring.internal.method.ResultKind;
import io.dmutex.spring.internal.transaction.TransactionListeners;
import io.dmutex.spring.internal.transaction.WatchedOperators;
import org.springframework.aop.config.AopConfigUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.context.annotation.Role;
import org.springframework.core.Ordered;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.transaction.interceptor.TransactionAttributeSource;
import org.springframework.util.function.SingletonSupplier;

/** Turns the annotations on with plain Spring AOP, as {@code @Transactional} is. */
@Configuration(proxyBeanMethods = false)
@Role(ROLE_INFRASTRUCTURE)
@Import(AdviceConfiguration.AutoProxying.class)
public final class AdviceConfiguration {
  AdviceConfiguration() {}

  @Bean
  @Role(ROLE_INFRASTRUCTURE)
  LockedMethods dmutexMethods(ConfigurableApplicationContext context) {
    return new LockedMethods(context);
  }

  @Bean
  @Role(ROLE_INFRASTRUCTURE)
  RunningCalls dmutexRunningCalls() {
    return new RunningCalls();
  }

  @Bean
  @Role(ROLE_INFRASTRUCTURE)
  MutexAdvisor dmutexAdvisor(LockedMethods methods, RunningCalls running, BeanFactory beans) {
    SingletonSupplier<MutexClient> client =
        SingletonSupplier.of(() -> beans.getBean(MutexClient.class));
    return new MutexAdvisor(
        methods::isLocked,
        new MutexInterceptor(methods, client::obtain, running),
        () -> AdviceOrder.of(beans));
  }

  @Bean
  @Role(ROLE_INFRASTRUCTURE)
  MutexAdvisor dmutexBodyAdvisor(LockedMethods methods) {
    return new MutexAdvisor(
        methods::isLocked, new BodyInterceptor(methods), () -> Ordered.LOWEST_PRECEDENCE);
  }

  @Bean
  @Role(ROLE_INFRASTRUCTURE)
  MutexAdvisor dmutexLeaderAdvisor(LockedMethods methods) {
    return new MutexAdvisor(
        methods::isLeaders, new LeaderGuard(methods), () -> Ordered.LOWEST_PRECEDENCE);
  }

  @Bean
  @Role(ROLE_INFRASTRUCTURE)
  static AdviceOrder dmutexAdviceOrder(
      LockedMethods methods, @Qualifier("dmutexAdvisor") MutexAdvisor advisor) {
    return new AdviceOrder(methods, advisor);
  }

  @Bean
  @Role(ROLE_INFRASTRUCTURE)
  SmartInitializingSingleton dmutexStartUpCheck(
      LockedMethods methods,
      @Qualifier("dmutexAdvisor") MutexAdvisor advisor,
      @Qualifier("dmutexLeaderAdvisor") MutexAdvisor leaderGuard,
      ConfigurableApplicationContext context) {
    return () -> {
      Property.maxWait(context.getEnvironment());
      OpenInViewCheck.run(context);
      methods.checkAllBeans(advisor, leaderGuard);
    };
  }

  @Configuration(proxyBeanMethods = false)
  @Role(ROLE_INFRASTRUCTURE)
  @ConditionalOnClass(name = Call.TRANSACTION_CLASS)
  static class WithTransactions {
    private WithTransactions() {}

    @Bean
    static TransactionListeners dmutexTransactionListeners(BeanFactory beans) {
      return new TransactionListeners(beans);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @Role(ROLE_INFRASTRUCTURE)
  @ConditionalOnClass(name = {Call.TRANSACTION_CLASS, "reactor.core.publisher.Flux"})
  static class WithReactiveTransactions {
    private WithReactiveTransactions() {}

    @Bean
    static WatchedOperators dmutexWatchedOperators() {
      return new WatchedOperators();
    }

    /** Runs inside each reactive transaction that an annotation begins. */
    @Bean
    @Role(ROLE_INFRASTRUCTURE)
    static MutexAdvisor dmutexReactiveTransactionAdvisor(LockedMethods methods, BeanFactory beans) {
      TransactionAttributeSource annotations = new AnnotationTransactionAttributeSource(false);
      boolean enabled = beans.containsBean(AdviceOrder.TRANSACTION_ADVISOR);
      return new MutexAdvisor(
          (method, type) ->
              ResultKind.isReactive(method.getReturnType())
                  && (methods.isLocked(method, type)
                      || (enabled && annotations.hasTransactionAttribute(method, type))),
          invocation -> ReactiveCall.inTransaction(invocation.proceed()),
          () -> Ordered.LOWEST_PRECEDENCE);
    }
  }

  /** Boot does this too, unless {@code spring.aop.auto} is off. */
  static class AutoProxying implements ImportBeanDefinitionRegistrar {
    @Override
    public void registerBeanDefinitions(AnnotationMetadata source, BeanDefinitionRegistry beans) {
      AopConfigUtils.registerAutoProxyCreatorIfNecessary(beans);
    }
  }
}
