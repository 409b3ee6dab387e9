package io.dmutex.spring.internal.call;

import static org.springframework.beans.factory.config.BeanDefinition.ROLE_INFRASTRUCTURE;

import io.dmutex.MutexClient;
import io.dmutex.spring.internal.client.Property;
import io.dmutex.spring.internal.method.LockedMethods;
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
import org.springframework.util.function.SingletonSupplier;

/** Turns the annotation on with plain Spring AOP, as {@code @Transactional} is. */
@Configuration(proxyBeanMethods = false)
@Role(ROLE_INFRASTRUCTURE)
@Import(AdviceConfiguration.AutoProxying.class)
public final class AdviceConfiguration {
  /** Inside Spring Security's checks, so that a caller who is refused takes no lock. */
  private static final int ORDER = 1_000;

  private static final String TRANSACTION_ADVISOR =
      "org.springframework.transaction.config.internalTransactionAdvisor";

  AdviceConfiguration() {}

  @Bean
  @Role(ROLE_INFRASTRUCTURE)
  LockedMethods dmutexMethods(ConfigurableApplicationContext context) {
    return new LockedMethods(context);
  }

  @Bean
  @Role(ROLE_INFRASTRUCTURE)
  MutexAdvisor dmutexAdvisor(LockedMethods methods, BeanFactory beans) {
    SingletonSupplier<MutexClient> client =
        SingletonSupplier.of(() -> beans.getBean(MutexClient.class));
    return new MutexAdvisor(
        methods,
        method -> true,
        new MutexInterceptor(methods, client::obtain),
        () -> outsideTransactions(beans));
  }

  /** Runs inside a reactive transaction, whose manager cannot see a subscriber's holds. */
  @Bean
  @Role(ROLE_INFRASTRUCTURE)
  MutexAdvisor dmutexReactiveCommitAdvisor(LockedMethods methods) {
    return new MutexAdvisor(
        methods,
        method -> method.kind().isReactive(),
        invocation ->
            ReactiveCall.checkedAtEnd(
                MutexInterceptor.lockedMethod(methods, invocation).kind(), invocation.proceed()),
        () -> Ordered.LOWEST_PRECEDENCE);
  }

  @Bean
  @Role(ROLE_INFRASTRUCTURE)
  SmartInitializingSingleton dmutexStartUpCheck(
      LockedMethods methods,
      @Qualifier("dmutexAdvisor") MutexAdvisor advisor,
      ConfigurableApplicationContext context) {
    return () -> {
      Property.maxWait(context.getEnvironment());
      if (methods.checkAllBeans(advisor)) {
        context.getBean(MutexClient.class); // Throws if there are several and none is primary.
      }
    };
  }

  private static int outsideTransactions(BeanFactory beans) {
    return beans.containsBean(TRANSACTION_ADVISOR)
            && beans.getBean(TRANSACTION_ADVISOR) instanceof Ordered transactions
        ? Math.min(ORDER, Math.max(Ordered.HIGHEST_PRECEDENCE + 1, transactions.getOrder()) - 1)
        : ORDER;
  }

  @Configuration(proxyBeanMethods = false)
  @Role(ROLE_INFRASTRUCTURE)
  @ConditionalOnClass(name = MutexInterceptor.TRANSACTION_CLASS)
  static class WithTransactions {
    private WithTransactions() {}

    @Bean
    static Transactions.BeginWatcher dmutexTransactionWatcher() {
      return new Transactions.BeginWatcher();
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
