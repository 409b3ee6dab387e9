package io.dmutex.testkit.tls;

import io.dmutex.testkit.internal.DataFolder;
import io.dmutex.testkit.internal.Leftovers;
import io.dmutex.testkit.internal.Uris;
import io.dmutex.testkit.proxy.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/**
 * A new private CA with one server and one client certificate, as PEM files in a temporary folder.
 * Keys are PKCS #8 without a password. Closing it, or the end of the JVM, removes the files.
 */
public final class Certificates implements AutoCloseable {
  private final DataFolder folder = new DataFolder("dmutex-tls-");
  private final Path path;
  private final SSLContext clientContext;

  private Certificates(List<String> hosts) throws IOException, GeneralSecurityException {
    Identity authority = Identity.authority();
    Identity client = authority.issue("client", List.of());
    path = folder.path();
    authority.writeCertificate(path.resolve("ca.pem"));
    authority.issue("server", hosts).write(path.resolve("server.pem"), path.resolve("server.key"));
    client.write(path.resolve("client.pem"), path.resolve("client.key"));
    clientContext = context(authority, client);
  }

  /** Creates certificates for a server at {@code localhost} or {@code 127.0.0.1}. */
  public static Certificates create() {
    return forHosts("localhost", Ports.LOOPBACK);
  }

  /** Creates certificates whose server has these names and addresses, and no others. */
  public static Certificates forHosts(String... hosts) {
    try {
      Certificates certificates = new Certificates(List.of(hosts));
      Leftovers.add(certificates);
      return certificates;
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalStateException("Cannot create certificates", e);
    }
  }

  /** Returns the CA's certificate. */
  public Path caFile() {
    return path.resolve("ca.pem");
  }

  /** Returns the server's certificate. It also serves as a client's, as between peers. */
  public Path serverCertFile() {
    return path.resolve("server.pem");
  }

  /** Returns the server's key. */
  public Path serverKeyFile() {
    return path.resolve("server.key");
  }

  /** Returns the client's certificate, which names no host. */
  public Path clientCertFile() {
    return path.resolve("client.pem");
  }

  /** Returns the client's key. */
  public Path clientKeyFile() {
    return path.resolve("client.key");
  }

  /** Returns the URI option that trusts the CA. */
  public String trustOptions() {
    return "ca-file=" + Uris.escape(caFile());
  }

  /** Returns the URI options that trust the CA and show the client's certificate. */
  public String mutualOptions() {
    return "%s&cert-file=%s&key-file=%s"
        .formatted(trustOptions(), Uris.escape(clientCertFile()), Uris.escape(clientKeyFile()));
  }

  /** Returns a context that trusts the CA and shows the client's certificate. */
  public SSLContext clientContext() {
    return clientContext;
  }

  /** Removes the files. */
  @Override
  public synchronized void close() {
    try {
      folder.delete();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Leftovers.remove(this);
  }

  private static SSLContext context(Identity authority, Identity client)
      throws IOException, GeneralSecurityException {
    char[] password = "never stored".toCharArray();
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    store.setCertificateEntry("ca", authority.certificate());
    store.setKeyEntry(
        "client", client.keys().getPrivate(), password, new Certificate[] {client.certificate()});
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(store, password);
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(store);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    return context;
  }
}
