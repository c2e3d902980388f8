package dev.lockstep.mysql.source.internal.server;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.file.Disk;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;

/**
 * How connections are encrypted, in the words of a PostgreSQL URL.
 *
 * @param authorities a PEM file of those to trust, in place of the JVM's
 * @param trustsOfferedKey whether, without TLS, the password may be encrypted with a key that the other end offers
 */
public record MySqlTls(Mode mode, Optional<Path> authorities, boolean trustsOfferedKey) {
    static final List<String> PARAMETERS = List.of("sslmode", "sslrootcert", "allowPublicKeyRetrieval");

    /** A trust store holds no secret, but has a password all the same. */
    public static final String STORE_PASSWORD = "lockstep";

    public enum Mode {
        DISABLE("disable", "disable", "disabled"),
        PREFER("prefer", "trust", "preferred"),
        REQUIRE("require", "trust", "required"),
        VERIFY_CA("verify-ca", "verify-ca", "verify_ca"),
        VERIFY_FULL("verify-full", "verify-full", "verify_identity");

        private final String inUrl;
        private final String inMariaDb;
        private final String inMySql;

        Mode(String inUrl, String inMariaDb, String inMySql) {
            this.inUrl = inUrl;
            this.inMariaDb = inMariaDb;
            this.inMySql = inMySql;
        }

        /** As a product's driver calls it. */
        public String in(ServerProduct product) {
            return product == ServerProduct.MARIADB ? inMariaDb : inMySql;
        }
    }

    static MySqlTls of(Map<String, String> parameters) {
        Optional<Path> authorities =
                Optional.ofNullable(parameters.get("sslrootcert")).map(Path::of);
        String name = parameters.getOrDefault("sslmode", "prefer");
        Mode mode = Stream.of(Mode.values())
                .filter(each -> each.inUrl.equals(name))
                .findAny()
                .orElseThrow(() ->
                        ErrorCode.BAD_ARGUMENT.error("sslmode is disable, prefer, require, verify-ca or verify-full"));
        authorities.ifPresent(MySqlTls::trustStoreOf);
        boolean isRaised = authorities.isPresent() && (mode == Mode.PREFER || mode == Mode.REQUIRE);
        String retrieval = parameters.getOrDefault("allowPublicKeyRetrieval", "false");
        if (!retrieval.matches("true|false")) {
            throw ErrorCode.BAD_ARGUMENT.error("allowPublicKeyRetrieval is true or false");
        }
        return new MySqlTls(isRaised ? Mode.VERIFY_CA : mode, authorities, retrieval.equals("true"));
    }

    /** Writes the authorities into a folder, in the only form that Debezium takes. */
    public Optional<Path> writeTrustStore(Path folder) {
        Path file = folder.resolve("authorities.p12");
        return authorities
                .map(MySqlTls::trustStoreOf)
                .map(store -> Disk.attempt(file, () -> Files.write(file, bytesOf(store))));
    }

    /** Wraps a socket, so that its handshake checks the certificate against the authorities and the host as it was given. */
    public static SSLSocket checkingHost(Socket plain, String host, Optional<Path> authorities) throws SocketException {
        try {
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(authorities.map(MySqlTls::trustStoreOf).orElse(null));
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            SSLSocket socket = (SSLSocket) context.getSocketFactory().createSocket(plain, host, plain.getPort(), true);
            SSLParameters parameters = socket.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            socket.setSSLParameters(parameters);
            return socket;
        } catch (IOException | GeneralSecurityException e) {
            throw (SocketException) new SocketException(e.getMessage()).initCause(e);
        }
    }

    private static byte[] bytesOf(KeyStore store) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try {
            store.store(out, STORE_PASSWORD.toCharArray());
        } catch (GeneralSecurityException e) {
            throw new IOException(e);
        }
        return out.toByteArray();
    }

    private static KeyStore trustStoreOf(Path pem) {
        try (InputStream in = Files.newInputStream(pem)) {
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(null, null);
            for (Certificate authority : CertificateFactory.getInstance("X.509").generateCertificates(in)) {
                store.setCertificateEntry("authority" + store.size(), authority);
            }
            return store;
        } catch (IOException | GeneralSecurityException e) {
            throw ErrorCode.BAD_ARGUMENT.error("sslrootcert names no readable file of certificates: " + pem, e);
        }
    }
}
