package dev.lockstep.access.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.file.Disk;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** A server's certificate chain and private key, from PEM files that are known to fit each other. */
public record TlsIdentity(Path certificateFile, Path keyFile, SSLContext context) {
    public static TlsIdentity read(Path certificateFile, Path keyFile) {
        List<Certificate> chain = chainIn(certificateFile);
        PrivateKey key = keyIn(keyFile, chain.get(0).getPublicKey());
        try {
            char[] noPassword = {};
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(null, noPassword);
            store.setKeyEntry("server", key, noPassword, chain.toArray(Certificate[]::new));
            KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(store, noPassword);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys.getKeyManagers(), null, null);
            return new TlsIdentity(certificateFile, keyFile, context);
        } catch (GeneralSecurityException | IOException e) {
            throw unusable(certificateFile, "each certificate must be followed by its issuer's: " + e.getMessage());
        }
    }

    private static List<Certificate> chainIn(Path file) {
        List<Certificate> chain = new ArrayList<>();
        try {
            for (byte[] block : blocks(file, "CERTIFICATE")) {
                chain.add(CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(block)));
            }
        } catch (CertificateException e) {
            throw unusable(file, "a certificate is damaged");
        }
        if (chain.isEmpty()) {
            throw unusable(file, "the file has no BEGIN CERTIFICATE block");
        }
        return chain;
    }

    private static PrivateKey keyIn(Path file, PublicKey certified) {
        List<byte[]> blocks = blocks(file, "PRIVATE KEY");
        if (blocks.isEmpty()) {
            throw unusable(file, "the file has no BEGIN PRIVATE KEY block, as an unencrypted PKCS #8 key has")
                    .with(Fact.REMEDY, "openssl pkcs8 -topk8 -nocrypt -in " + file + " -out key.pem");
        }
        try {
            PrivateKey key = KeyFactory.getInstance(certified.getAlgorithm())
                    .generatePrivate(new PKCS8EncodedKeySpec(blocks.get(0)));
            if (arePair(key, certified)) {
                return key;
            }
        } catch (GeneralSecurityException e) {
            throw unusable(file, "the key is not that of the certificate: " + e.getMessage());
        }
        throw unusable(file, "the key is not that of the certificate");
    }

    private static boolean arePair(PrivateKey key, PublicKey certified) throws GeneralSecurityException {
        Signature signature = Signature.getInstance(
                switch (key.getAlgorithm()) {
                    case "RSA" -> "SHA256withRSA";
                    case "EC" -> "SHA256withECDSA";
                    default -> key.getAlgorithm();
                });
        signature.initSign(key);
        signature.update(certified.getEncoded());
        byte[] signed = signature.sign();
        signature.initVerify(certified);
        signature.update(certified.getEncoded());
        return signature.verify(signed);
    }

    private static List<byte[]> blocks(Path file, String label) {
        try {
            return Pattern.compile("-----BEGIN " + label + "-----([^-]*)-----END")
                    .matcher(Files.readString(file, ISO_8859_1))
                    .results()
                    .map(block -> Base64.getMimeDecoder().decode(block.group(1)))
                    .toList();
        } catch (IOException e) {
            throw unusable(file, "cannot read the file: " + Disk.reason(e));
        } catch (IllegalArgumentException e) {
            throw unusable(file, "a block is not Base64");
        }
    }

    private static LockstepException unusable(Path file, String message) {
        return ErrorCode.FILE_UNREADABLE.error(message).with(Fact.FILE, file);
    }
}
