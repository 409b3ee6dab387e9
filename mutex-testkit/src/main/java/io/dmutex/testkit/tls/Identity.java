package io.dmutex.testkit.tls;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.UUID;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.IPAddress;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemWriter;

/** A key pair and its certificate. */
record Identity(KeyPair keys, X509Certificate certificate) {
  private static final SecureRandom SERIALS = new SecureRandom();

  static Identity authority() throws IOException, GeneralSecurityException {
    KeyPair keys = newKeys();
    X500Principal name = new X500Principal("CN=dmutex test CA " + UUID.randomUUID());
    X509v3CertificateBuilder draft =
        draft(name, name, keys)
            .addExtension(Extension.basicConstraints, true, new BasicConstraints(true));
    return new Identity(keys, sign(draft, keys));
  }

  Identity issue(String name, List<String> hosts) throws IOException, GeneralSecurityException {
    KeyPair issued = newKeys();
    X509v3CertificateBuilder draft =
        draft(certificate.getSubjectX500Principal(), new X500Principal("CN=" + name), issued);
    draft.addExtension(Extension.basicConstraints, true, new BasicConstraints(false));
    if (!hosts.isEmpty()) {
      GeneralName[] names = hosts.stream().map(Identity::hostName).toArray(GeneralName[]::new);
      draft.addExtension(Extension.subjectAlternativeName, false, new GeneralNames(names));
    }
    return new Identity(issued, sign(draft, keys));
  }

  void writeCertificate(Path file) throws IOException, GeneralSecurityException {
    writePem(file, "CERTIFICATE", certificate.getEncoded());
  }

  void write(Path certificateFile, Path keyFile) throws IOException, GeneralSecurityException {
    writeCertificate(certificateFile);
    writePem(keyFile, "PRIVATE KEY", keys.getPrivate().getEncoded());
  }

  private static GeneralName hostName(String host) {
    return new GeneralName(
        IPAddress.isValid(host) ? GeneralName.iPAddress : GeneralName.dNSName, host);
  }

  private static KeyPair newKeys() throws GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
    generator.initialize(256);
    return generator.generateKeyPair();
  }

  private static X509v3CertificateBuilder draft(
      X500Principal issuer, X500Principal subject, KeyPair keys) {
    Instant now = Instant.now();
    return new JcaX509v3CertificateBuilder(
        issuer,
        new BigInteger(100, SERIALS),
        Date.from(now.minus(Duration.ofDays(1))),
        Date.from(now.plus(Duration.ofDays(30))),
        subject,
        keys.getPublic());
  }

  private static X509Certificate sign(X509v3CertificateBuilder draft, KeyPair signer)
      throws GeneralSecurityException {
    try {
      return new JcaX509CertificateConverter()
          .getCertificate(
              draft.build(
                  new JcaContentSignerBuilder("SHA256withECDSA").build(signer.getPrivate())));
    } catch (OperatorCreationException e) {
      throw new GeneralSecurityException(e);
    }
  }

  private static void writePem(Path file, String type, byte[] content) throws IOException {
    try (PemWriter writer = new PemWriter(Files.newBufferedWriter(file))) {
      writer.writeObject(new PemObject(type, content));
    }
  }
}
