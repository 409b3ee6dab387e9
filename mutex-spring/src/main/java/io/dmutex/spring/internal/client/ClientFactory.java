package io.dmutex.spring.internal.client;

import static java.util.stream.Collectors.joining;

import io.dmutex.MutexClient;
import io.dmutex.internal.MutexClients;
import io.dmutex.internal.config.MutexUri;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** Decides where the application's locks live. It never guesses, and never falls back to memory. */
public final class ClientFactory {
  /** The client bean's name. */
  public static final String BEAN_NAME = "mutexClient";

  private static final Logger LOG = LoggerFactory.getLogger(ClientFactory.class);
  private static final Set<String> IN_MEMORY = Set.of("memory", "fake");
  private static final String SET_URI =
      "Set dmutex.uri, as in dmutex.uri=redis://localhost:6379 or zookeeper://localhost:2181"
          + " (or memory://test, which locks within one JVM only)";

  private ClientFactory() {}

  /** Connects to {@code dmutex.uri}, or else to the one store that the application uses. */
  public static MutexClient create(ConfigurableApplicationContext context) {
    Environment environment = context.getEnvironment();
    Property.refuseUnknown(environment);
    MutexClient client =
        Property.URI
            .read(environment, MutexUri::parse)
            .map(uri -> fromUri(uri, environment))
            .orElseGet(() -> fromOnlyChoice(context));
    LOG.info("Using {}", client);
    return client;
  }

  private static MutexClient fromUri(MutexUri uri, Environment environment) {
    // A test profile may override the URI alone, and memory has no keys to get wrong.
    MutexUri complete = IN_MEMORY.contains(uri.scheme()) ? uri : withProperties(uri, environment);
    return Property.URI.read(environment, text -> MutexClients.connect(complete)).orElseThrow();
  }

  private static MutexUri withProperties(MutexUri uri, Environment environment) {
    String module = MutexClients.moduleOf(uri).orElse("");
    Set<Property> used =
        Arrays.stream(Store.values())
            .filter(store -> store.module.equals(module))
            .findFirst()
            .map(Store::properties)
            .orElse(EnumSet.of(Property.LEASE, Property.TIMEOUT, Property.TOKEN_FLOOR));
    refuseAllBut(used, environment, "beside a dmutex.uri with " + uri.scheme() + "://");
    MutexUri complete = uri;
    for (Property property : used) {
      complete = property.addTo(complete, environment);
    }
    return complete;
  }

  private static MutexClient fromOnlyChoice(ConfigurableApplicationContext context) {
    List<Choice> found = new ArrayList<>();
    for (Store store : Store.values()) {
      if (ClassUtils.isPresent(store.beanType, context.getClassLoader())) {
        Class<?> type = ClassUtils.resolveClassName(store.beanType, context.getClassLoader());
        for (String bean : BeanFactoryUtils.beanNamesForTypeIncludingAncestors(context, type)) {
          found.add(new Choice(store, bean));
        }
      }
    }
    List<Choice> usable = usableAmong(found, context);
    if (usable.size() != 1) {
      throw new IllegalStateException(whyNoChoice(found, usable, context));
    }
    Store store = usable.get(0).store;
    String bean = usable.get(0).bean;
    Environment environment = context.getEnvironment();
    refuseAllBut(store.properties(), environment, "on the bean '" + bean + "'");
    context.getBeanFactory().registerDependentBean(bean, BEAN_NAME);
    return switch (store) {
      case REDIS -> OnRedis.connect(bean, context.getBean(bean), environment);
      case ZOOKEEPER -> OnCurator.connect(context.getBean(bean), environment);
      case POSTGRES -> OnPostgres.connect(context.getBean(bean), environment);
    };
  }

  /**
   * Most applications have a database for other reasons, so it counts only if nothing else does.
   */
  private static List<Choice> usableAmong(List<Choice> found, ApplicationContext context) {
    List<Choice> withModule = found.stream().filter(choice -> choice.hasModule(context)).toList();
    List<Choice> others =
        withModule.stream().filter(choice -> choice.store != Store.POSTGRES).toList();
    return others.isEmpty()
        ? withModule.stream()
            .filter(choice -> OnPostgres.accepts(choice.bean, context.getBean(choice.bean)))
            .toList()
        : others;
  }

  private static String whyNoChoice(
      List<Choice> found, List<Choice> usable, ApplicationContext context) {
    if (found.isEmpty()) {
      return "dmutex has nowhere to keep its locks. " + SET_URI;
    }
    Choice first = found.get(0);
    if (usable.isEmpty() && first.hasModule(context)) {
      return "dmutex has nowhere to keep its locks, since no data source leads to PostgreSQL. "
          + SET_URI;
    }
    if (usable.isEmpty()) {
      String condition = first.store == Store.POSTGRES ? ", if that leads to PostgreSQL" : "";
      return "dmutex could keep its locks through the bean '%s'%s: add the dependency io.dmutex:%s. Or: %s"
          .formatted(first.bean, condition, first.store.module, SET_URI);
    }
    return "dmutex could keep its locks through any of the beans %s, and will not guess. %s"
        .formatted(usable.stream().map(c -> "'" + c.bean + "'").collect(joining(", ")), SET_URI);
  }

  /** A prefix or floor that was silently ignored would break exclusion during a migration. */
  private static void refuseAllBut(Set<Property> used, Environment environment, String where) {
    for (Property property : EnumSet.complementOf(EnumSet.of(Property.URI, Property.MAX_WAIT))) {
      if (!used.contains(property) && property.text(environment).isPresent()) {
        throw new IllegalArgumentException("The property " + property + " has no effect " + where);
      }
    }
  }

  private enum Store {
    REDIS(
        "org.springframework.data.redis.connection.RedisConnectionFactory",
        "io.dmutex.redis.RedisMutexBuilder",
        "mutex-redis"),
    ZOOKEEPER(
        "org.apache.curator.framework.CuratorFramework",
        "io.dmutex.zookeeper.ZooKeeperMutexBuilder",
        "mutex-zookeeper"),
    POSTGRES("javax.sql.DataSource", "io.dmutex.postgres.PostgresMutexBuilder", "mutex-postgres");

    final String beanType;
    final String builder;
    final String module;

    Store(String beanType, String builder, String module) {
      this.beanType = beanType;
      this.builder = builder;
      this.module = module;
    }

    Set<Property> properties() {
      Set<Property> used =
          EnumSet.of(Property.LEASE, Property.TIMEOUT, Property.RESTART_WAIT, Property.TOKEN_FLOOR);
      used.addAll(
          switch (this) {
            case REDIS -> Set.of(Property.REDIS_PREFIX, Property.REDIS_WAKE_SPRING);
            case ZOOKEEPER -> Set.of(Property.ZOOKEEPER_ROOT);
            case POSTGRES -> Set.of(Property.POSTGRES_SCHEMA, Property.POSTGRES_FENCE_TIMEOUT);
          });
      return used;
    }
  }

  private record Choice(Store store, String bean) {
    boolean hasModule(ApplicationContext context) {
      return ClassUtils.isPresent(store.builder, context.getClassLoader());
    }
  }
}
