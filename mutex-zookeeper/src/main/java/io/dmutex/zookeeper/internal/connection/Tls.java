package io.dmutex.zookeeper.internal.connection;

import static java.util.Objects.requireNonNull;

import io.dmutex.internal.config.OptionFiles;
import io.dmutex.internal.config.RotatingTls;
import io.dmutex.internal.config.TlsOptions;
import java.io.File;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.apache.zookeeper.client.ZKClientConfig;
import org.apache.zookeeper.util.PemReader;
import org.jspecify.annotations.Nullable;

/** The TLS context of a client and its probes, from files that are read for each connection. */
final class Tls {
  private static final char[] NO_PASSWORD = {};

  private final TlsOptions options;
  private final RotatingTls<SSLContext> context;

  Tls(TlsOptions options) {
    boolean needsContext = !options.verifyHostname() || options.certFile() != null;
    if (needsContext && ClientInternals.ignoresSslContext()) {
      throw new IllegalArgumentException(
          "cert-file and verify-hostname=false do not work with the ZooKeeper client library 3.9.0"
              + " to 3.9.5; use a later one");
    }
    this.options = options;
    context = new RotatingTls<>(options, () -> newContext(options));
  }

  /** Returns settings for a ZooKeeper client, which system properties cannot weaken. */
  ZKClientConfig newConfig() {
    ZKClientConfig config = ClientInternals.configWith(context::current);
    config.setProperty(
        "zookeeper.ssl.hostnameVerification", Boolean.toString(options.verifyHostname()));
    // A client that ignores the context must not trust more because of that.
    File caFile = options.caFile();
    config.setProperty("zookeeper.ssl.trustStore.location", caFile == null ? "" : caFile.getPath());
    config.setProperty("zookeeper.ssl.trustStore.type", "PEM");
    return config;
  }

  /** Wraps a connected socket. */
  Socket secure(Socket plain, InetSocketAddress server) throws IOException {
    SSLSocket socket =
        (SSLSocket)
            context
                .current()
                .getSocketFactory()
                .createSocket(plain, server.getHostString(), server.getPort(), true);
    if (options.verifyHostname()) {
      SSLParameters parameters = socket.getSSLParameters();
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      socket.setSSLParameters(parameters);
    }
    return socket;
  }

  private static SSLContext newContext(TlsOptions options) {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keyManagers(options), trustManagers(options), null);
      return context;
    } catch (GeneralSecurityException | IOException e) {
      throw TlsOptions.unusable(e);
    }
  }

  private static TrustManager @Nullable [] trustManagers(TlsOptions options)
      throws GeneralSecurityException, IOException {
    File caFile = options.caFile();
    if (caFile == null) {
      return null;
    }
    KeyStore store = emptyStore();
    for (X509Certificate authority : certificates("ca-file", caFile)) {
      store.setCertificateEntry("authority-" + store.size(), authority);
    }
    TrustManagerFactory factory =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    factory.init(store);
    return factory.getTrustManagers();
  }

  private static KeyManager @Nullable [] keyManagers(TlsOptions options)
      throws GeneralSecurityException, IOException {
    File certFile = options.certFile();
    if (certFile == null) {
      return null;
    }
    X509Certificate[] chain = certificates("cert-file", certFile).toArray(X509Certificate[]::new);
    PrivateKey key = privateKey(requireNonNull(options.keyFile()));
    KeyStore store = emptyStore();
    store.setKeyEntry("client", key, NO_PASSWORD, chain);
    KeyManagerFactory factory =
        KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    factory.init(store, NO_PASSWORD);
    return factory.getKeyManagers();
  }

  private static List<X509Certificate> certificates(String option, File file)
      throws CertificateException {
    List<X509Certificate> found =
        PemReader.readCertificateChain(OptionFiles.read(option, file.getPath()));
    if (found.isEmpty()) {
      throw new CertificateException("the " + option + " " + file + " holds no PEM certificate");
    }
    return found;
  }

  private static PrivateKey privateKey(File file) throws KeyException {
    try {
      return PemReader.loadPrivateKey(
          OptionFiles.read("key-file", file.getPath()), Optional.empty());
    } catch (GeneralSecurityException | IOException e) {
      throw new KeyException(file + " holds no such RSA or EC key. Name one with key-file", e);
    }
  }

  private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    return store;
  }
}
