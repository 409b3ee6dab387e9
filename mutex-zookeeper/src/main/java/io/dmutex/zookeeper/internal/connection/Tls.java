package io.dmutex.zookeeper.internal.connection;

import io.dmutex.spi.MutexUri;
import io.dmutex.spi.OptionFiles;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.apache.zookeeper.Version;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.util.PemReader;
import org.jspecify.annotations.Nullable;

/** A URI's TLS options. The files are read once, into one context for the client and its probes. */
public final class Tls {
  private static final String SUPPLIER_PROPERTY = "zookeeper.ssl.context.supplier.class";
  private static final ThreadLocal<SSLContext> ASKED_FOR = new ThreadLocal<>();
  private static final char[] NO_PASSWORD = {};

  private final SSLContext context;
  private final boolean verifiesHostname;
  private final Optional<String> caFile;

  private Tls(MutexUri uri) {
    verifiesHostname = uri.flag("verify-hostname", true);
    caFile = uri.option("ca-file");
    boolean needsContext = !verifiesHostname || uri.option("cert-file").isPresent();
    if (needsContext && Version.getVersion().matches("3\\.9\\.[0-5]-.*")) {
      throw new IllegalArgumentException(
          "cert-file and verify-hostname=false do not work with the ZooKeeper client library 3.9.0"
              + " to 3.9.5; use a later one");
    }
    try {
      context = SSLContext.getInstance("TLS");
      context.init(identity(uri), caFile.isPresent() ? trusting(caFile.get()) : null, null);
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalArgumentException("TLS cannot be set up: " + e.getMessage(), e);
    }
  }

  /**
   * How a context reaches the ZooKeeper client, which takes only the name of a class. The client
   * reads that name from its settings, and then calls a new instance on the same thread.
   */
  public static final class ContextSupplier implements Supplier<SSLContext> {
    /** For the ZooKeeper client. */
    public ContextSupplier() {}

    @Override
    public SSLContext get() {
      SSLContext asked = ASKED_FOR.get();
      ASKED_FOR.remove();
      return asked;
    }
  }

  /** Reads the options. Any of them turns TLS on. */
  static Optional<Tls> from(MutexUri uri) {
    Optional<String> implying =
        Stream.of("ca-file", "cert-file", "key-file", "verify-hostname")
            .filter(option -> uri.option(option).isPresent())
            .findFirst();
    if (uri.flag("tls", implying.isPresent())) {
      return Optional.of(new Tls(uri));
    }
    if (implying.isPresent()) {
      throw new IllegalArgumentException("The URI has both " + implying.get() + " and tls=false");
    }
    return Optional.empty();
  }

  /** Returns settings for a ZooKeeper client, which system properties cannot weaken. */
  ZKClientConfig newConfig() {
    ZKClientConfig config =
        new ZKClientConfig() {
          @Override
          public String getProperty(String key) {
            if (key.equals(SUPPLIER_PROPERTY)) {
              ASKED_FOR.set(context);
            }
            return super.getProperty(key);
          }
        };
    config.setProperty(ZKClientConfig.SECURE_CLIENT, "true");
    config.setProperty(ZKClientConfig.ZOOKEEPER_CLIENT_CNXN_SOCKET, "ClientCnxnSocketNetty");
    config.setProperty(SUPPLIER_PROPERTY, ContextSupplier.class.getName());
    config.setProperty("zookeeper.ssl.hostnameVerification", Boolean.toString(verifiesHostname));
    // All that this mode does is to leave host names to the JDK, which checks them in any context.
    config.setProperty("zookeeper.fips-mode", "true");
    // Clients 3.9.0 to 3.9.5 ignore the supplier, and must not trust more because of that.
    config.setProperty("zookeeper.ssl.trustStore.location", caFile.orElse(""));
    config.setProperty("zookeeper.ssl.trustStore.type", "PEM");
    return config;
  }

  /** Wraps a connected socket. */
  Socket secure(Socket plain, InetSocketAddress server) throws IOException {
    SSLSocket socket =
        (SSLSocket)
            context
                .getSocketFactory()
                .createSocket(plain, server.getHostString(), server.getPort(), true);
    if (verifiesHostname) {
      SSLParameters parameters = socket.getSSLParameters();
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      socket.setSSLParameters(parameters);
    }
    return socket;
  }

  private static TrustManager[] trusting(String caFile)
      throws GeneralSecurityException, IOException {
    KeyStore store = emptyStore();
    for (X509Certificate authority : certificates("ca-file", caFile)) {
      store.setCertificateEntry("authority-" + store.size(), authority);
    }
    TrustManagerFactory factory =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    factory.init(store);
    return factory.getTrustManagers();
  }

  private static KeyManager @Nullable [] identity(MutexUri uri)
      throws GeneralSecurityException, IOException {
    Optional<String> certFile = uri.option("cert-file");
    Optional<String> keyFile = uri.option("key-file");
    if (certFile.isEmpty()) {
      if (keyFile.isPresent()) {
        throw new IllegalArgumentException("key-file needs the option cert-file");
      }
      return null;
    }
    X509Certificate[] chain =
        certificates("cert-file", certFile.get()).toArray(X509Certificate[]::new);
    PrivateKey key =
        keyFile
            .map(file -> privateKey("key-file", file))
            .orElseGet(() -> privateKey("cert-file", certFile.get()));
    KeyStore store = emptyStore();
    store.setKeyEntry("client", key, NO_PASSWORD, chain);
    KeyManagerFactory factory =
        KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    factory.init(store, NO_PASSWORD);
    return factory.getKeyManagers();
  }

  private static List<X509Certificate> certificates(String option, String file) {
    String problem = "The " + option + " holds no PEM certificate: " + file;
    try {
      List<X509Certificate> found = PemReader.readCertificateChain(OptionFiles.read(option, file));
      if (found.isEmpty()) {
        throw new IllegalArgumentException(problem);
      }
      return found;
    } catch (CertificateException e) {
      throw new IllegalArgumentException(problem, e);
    }
  }

  private static PrivateKey privateKey(String option, String file) {
    try {
      return PemReader.loadPrivateKey(OptionFiles.read(option, file), Optional.empty());
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalArgumentException(
          ("The %s holds no unencrypted RSA or EC key in PKCS #8 form: %s. Name one with key-file;"
                  + " \"openssl pkcs8 -topk8 -nocrypt\" converts other forms")
              .formatted(option, file),
          e);
    }
  }

  private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    return store;
  }
}
