package io.dmutex.zookeeper.internal.connection;

import java.util.Arrays;
import javax.security.auth.login.AppConfigurationEntry;
import javax.security.auth.login.Configuration;
import org.apache.zookeeper.client.ZKClientConfig;

/** What the JVM's JAAS configuration means for a ZooKeeper client. */
final class Sasl {
  private Sasl() {}

  /**
   * Before each connection the client asks reverse DNS for the server's name, even without SASL.
   * Only Kerberos has a use for the answer.
   */
  static void skipNeedlessLookUp(ZKClientConfig config) {
    if (!mayUseKerberos(config)) {
      config.setProperty(ZKClientConfig.ZK_SASL_CLIENT_CANONICALIZE_HOSTNAME, "false");
    }
  }

  private static boolean mayUseKerberos(ZKClientConfig config) {
    String section =
        config.getProperty(
            ZKClientConfig.LOGIN_CONTEXT_NAME_KEY, ZKClientConfig.LOGIN_CONTEXT_NAME_KEY_DEFAULT);
    try {
      AppConfigurationEntry[] modules =
          Configuration.getConfiguration().getAppConfigurationEntry(section);
      return modules != null
          && !Arrays.stream(modules)
              .allMatch(it -> it.getLoginModuleName().matches(".*\\.(Digest|Plain)LoginModule"));
    } catch (SecurityException | IllegalArgumentException unreadable) {
      return false; // The client finds the same, and reports it.
    }
  }
}
