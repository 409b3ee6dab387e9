package io.dmutex.testkit.server;

import com.github.dockerjava.api.DockerClient;
import com.github.dockerjava.api.model.ExposedPort;
import com.github.dockerjava.api.model.PortBinding;
import com.github.dockerjava.api.model.Ports.Binding;
import io.dmutex.testkit.internal.Threads;
import io.dmutex.testkit.proxy.Ports;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.AbstractWaitStrategy;
import org.testcontainers.utility.DockerImageName;

/** Runs a server in a container, whose own file system keeps the data between starts. */
final class ContainerLauncher implements Launcher {
  /** What to run. An empty command means the image's own. */
  record Image(String name, int port, List<String> command, Map<String, String> environment) {}

  private final Image image;
  private final int port;
  private final boolean forks;
  private @Nullable GenericContainer<?> container;

  ContainerLauncher(Image image, int port) {
    this(image, port, /* forks= */ false);
  }

  /** A server that forks has processes which a signal to the container does not reach. */
  ContainerLauncher(Image image, int port, boolean forks) {
    this.forks = forks;
    this.image = image;
    this.port = port;
  }

  static boolean engineAnswers() {
    return DockerClientFactory.instance().isDockerAvailable();
  }

  static String host() {
    String host = DockerClientFactory.instance().dockerHostIpAddress();
    return host.equals("localhost") ? Ports.LOOPBACK : host;
  }

  @Override
  public void start() {
    if (container == null) {
      container = create();
      container.start();
    } else {
      docker().startContainerCmd(container.getContainerId()).exec();
    }
  }

  @Override
  public boolean isRunning() {
    return container != null && container.isRunning();
  }

  @Override
  public void stop(boolean gracefully) {
    // Testcontainers' own stop() would remove the container, and the data with it.
    String id = Objects.requireNonNull(container).getContainerId();
    if (gracefully) {
      docker().stopContainerCmd(id).exec();
    } else {
      docker().killContainerCmd(id).exec();
    }
    while (isRunning()) {
      Threads.sleep(Duration.ofMillis(10));
    }
  }

  @Override
  public void freeze(boolean frozen) {
    String id = Objects.requireNonNull(container).getContainerId();
    if (!forks) {
      docker().killContainerCmd(id).withSignal(frozen ? "STOP" : "CONT").exec();
    } else if (frozen) {
      docker().pauseContainerCmd(id).exec();
    } else {
      docker().unpauseContainerCmd(id).exec();
    }
  }

  @Override
  public void erase() {
    if (container != null) {
      container.stop();
      container = null;
    }
  }

  @Override
  public String log() {
    return container == null ? "" : container.getLogs();
  }

  private GenericContainer<?> create() {
    // A fixed host port, since Docker would choose another at each start. An engine on another
    // machine cannot be reached on its loopback.
    Binding binding =
        host().equals(Ports.LOOPBACK)
            ? Binding.bindIpAndPort(Ports.LOOPBACK, port)
            : Binding.bindPort(port);
    PortBinding published = new PortBinding(binding, ExposedPort.tcp(image.port()));
    GenericContainer<?> created = new GenericContainer<>(DockerImageName.parse(image.name()));
    created.addExposedPort(image.port());
    created.withEnv(image.environment());
    created.withCreateContainerCmdModifier(
        command -> Objects.requireNonNull(command.getHostConfig()).withPortBindings(published));
    created.setWaitStrategy(
        new AbstractWaitStrategy() {
          @Override
          protected void waitUntilReady() {
            // TestServer asks the server itself, after every start.
          }
        });
    if (!image.command().isEmpty()) {
      created.setCommand(image.command().toArray(String[]::new));
    }
    return created;
  }

  private static DockerClient docker() {
    return DockerClientFactory.instance().client();
  }
}
