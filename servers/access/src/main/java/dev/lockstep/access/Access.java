package dev.lockstep.access;

import java.nio.file.Path;
import java.util.Optional;

/**
 * How a server is guarded. Tokens and TLS, once given, hold on every address. An address beyond loopback needs both. It is
 * immutable, and the files are read when a server opens.
 *
 * <pre>{@code
 * Access access = Access.loopbackOnly()
 *         .withTokens(Path.of("tokens.jsonl"))
 *         .withTls(Path.of("cert.pem"), Path.of("key.pem"));
 * HttpServer server = HttpServer.at("0.0.0.0:8443").access(access).open();
 * }</pre>
 */
public final class Access {
    private static final Access LOOPBACK_ONLY = new Access(Optional.empty(), Optional.empty(), Optional.empty(), false);

    private final Optional<Path> tokens;
    private final Optional<Path> certificate;
    private final Optional<Path> key;
    private final boolean allowsInsecure;

    private Access(Optional<Path> tokens, Optional<Path> certificate, Optional<Path> key, boolean allowsInsecure) {
        this.tokens = tokens;
        this.certificate = certificate;
        this.key = key;
        this.allowsInsecure = allowsInsecure;
    }

    /** No tokens and no TLS. Every user of the machine can then read every view, though no table. */
    public static Access loopbackOnly() {
        return LOOPBACK_ONLY;
    }

    /** Admits only the holders of the tokens in a file that {@link TokenStore} keeps. A server heeds each edit at once. */
    public Access withTokens(Path file) {
        return new Access(Optional.of(file), certificate, key, allowsInsecure);
    }

    /**
     * Serves over TLS.
     *
     * @param certificateChain a PEM file that starts with the server's own certificate
     * @param privateKey a PEM file with that certificate's unencrypted PKCS #8 key
     */
    public Access withTls(Path certificateChain, Path privateKey) {
        return new Access(tokens, Optional.of(certificateChain), Optional.of(privateKey), allowsInsecure);
    }

    /** Lets an address beyond loopback do without tokens, TLS or both, as behind a proxy that provides them. */
    public Access allowingInsecure() {
        return new Access(tokens, certificate, key, true);
    }

    /** The file of tokens, if callers need one. */
    public Optional<Path> tokens() {
        return tokens;
    }

    /** The certificate chain, if there is TLS. */
    public Optional<Path> certificate() {
        return certificate;
    }

    /** The private key, if there is TLS. */
    public Optional<Path> key() {
        return key;
    }

    /** Whether {@link #allowingInsecure} was called. */
    public boolean allowsInsecure() {
        return allowsInsecure;
    }
}
