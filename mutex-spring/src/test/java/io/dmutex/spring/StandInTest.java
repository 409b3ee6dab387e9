package io.dmutex.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import io.dmutex.MutexClient;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.context.annotation.Import;
import org.springframework.test.context.ContextConfiguration;
import org.springframework.test.context.TestContextManager;
import org.springframework.test.context.TestPropertySource;
import org.springframework.test.context.bean.override.convention.TestBean;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.context.bean.override.mockito.MockitoSpyBean;
import org.springframework.test.util.ReflectionTestUtils;

/** Mocks, fakes and proxies in the place of a locked service or of the client. */
class StandInTest {
  static class Service {
    @WithMutex("a")
    public String run() {
      return CurrentHold.get().isValid() ? "locked" : "lost";
    }
  }

  @Import(Service.class)
  @ImportAutoConfiguration({AopAutoConfiguration.class, MutexAutoConfiguration.class})
  static class Beans {}

  @ContextConfiguration(classes = Beans.class)
  @TestPropertySource(properties = "dmutex.uri=memory://stand-in")
  static class UsersTest {}

  static class WithMock extends UsersTest {
    @MockitoBean Service service;
  }

  static class WithSpy extends UsersTest {
    @MockitoSpyBean Service service;
  }

  static class WithFake extends UsersTest {
    @TestBean Service service;

    static Service service() {
      return new Service() {
        @Override
        public String run() {
          return "fake";
        }
      };
    }
  }

  /** Does for a test what Spring's JUnit extension would. */
  static <T> void run(T test, Consumer<T> body) throws Exception {
    TestContextManager manager = new TestContextManager(test.getClass());
    manager.prepareTestInstance(test);
    try {
      body.accept(test);
    } finally {
      manager.getTestContext().markApplicationContextDirty(null);
    }
  }

  @Test
  void aLockedServiceCanBeMocked() throws Exception {
    run(
        new WithMock(),
        test -> {
          when(test.service.run()).thenReturn("mock");
          assertThat(test.service.run()).isEqualTo("mock");
        });
  }

  @Test
  void aLockedServiceCanBeFaked() throws Exception {
    run(new WithFake(), test -> assertThat(test.service.run()).isEqualTo("fake"));
  }

  @Test
  void aSpyStillLocks() throws Exception {
    run(new WithSpy(), test -> assertThat(test.service.run()).isEqualTo("locked"));
  }

  @Test
  void aMockThatIsRegisteredAsAReadyObjectNeedsNoProxy() {
    Application.runner()
        .withPropertyValues("dmutex.uri=memory://stand-in")
        .withInitializer(
            context -> context.getBeanFactory().registerSingleton("mock", mock(Service.class)))
        .run(context -> assertThat(context).hasNotFailed());
  }

  @Test
  void healthSeesThroughAProxiedClient() {
    assertThat(
            healthOf(
                () ->
                    (MutexClient)
                        new ProxyFactory(MutexClient.connect("memory://stand-in")).getProxy()))
        .startsWith("UP");
  }

  @Test
  void theHealthOfAMockedClientIsUnknown() {
    assertThat(healthOf(() -> mock(MutexClient.class))).startsWith("UNKNOWN");
  }

  /** By reflection, since the indicator's type differs between generations of Boot. */
  static String healthOf(Supplier<MutexClient> client) {
    StringBuilder health = new StringBuilder();
    Application.runner()
        .withClassLoader(
            new FilteredClassLoader(
                name ->
                    SpringBootVersion.getVersion().startsWith("3.")
                        && name.startsWith("org.springframework.boot.health")))
        .withBean(MutexClient.class, client)
        .run(
            context ->
                health.append(
                    (Object)
                        ReflectionTestUtils.invokeMethod(
                            context.getBean("dmutexHealthIndicator"), "health")));
    return health.toString();
  }
}
