package dev.lockstep.access.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The tokens and the TLS identity that guard a server. Tokens and TLS, once given, hold on every address.
 *
 * @param allowsInsecure whether an address beyond loopback may do without them
 */
public record AccessPolicy(Optional<TokenFile> tokens, Optional<TlsIdentity> tls, boolean allowsInsecure) {
    public static final AccessPolicy LOOPBACK_ONLY = new AccessPolicy(Optional.empty(), Optional.empty(), false);
    private static final String SCHEME = "Bearer ";

    /** Reads the files that guard a server. TLS needs both of its files. */
    public static AccessPolicy read(
            Optional<Path> tokens, Optional<Path> certificate, Optional<Path> key, boolean allowsInsecure) {
        return new AccessPolicy(
                tokens.map(TokenFile::open),
                certificate.map(chain -> TlsIdentity.read(chain, key.orElseThrow())),
                allowsInsecure);
    }

    /**
     * Checks an address and gives the one to bind. A host name is resolved only here, so that the address that was
     * checked is the one that is bound.
     */
    public InetSocketAddress permit(ListenAddress endpoint) {
        InetSocketAddress address = endpoint.resolve();
        if (!address.getAddress().isLoopbackAddress() && !allowsInsecure && (tokens.isEmpty() || tls.isEmpty())) {
            String lacks = tokens.isPresent() ? "TLS" : tls.isPresent() ? "tokens" : "tokens and TLS";
            throw ErrorCode.ADDRESS_UNPROTECTED.error(endpoint + " is not loopback, so it needs " + lacks);
        }
        return address;
    }

    /** The sender of an {@code Authorization} header. Fails with TOKEN_REFUSED. */
    public Caller admit(@Nullable String authorization) {
        if (tokens.isEmpty()) {
            return () -> Principal.ANYONE;
        }
        if (authorization == null || !authorization.regionMatches(true, 0, SCHEME, 0, SCHEME.length())) {
            throw ErrorCode.TOKEN_REFUSED.error("this server needs a token");
        }
        String hash = TokenEntry.hashOf(authorization.substring(SCHEME.length()).strip());
        Caller caller = () -> holderOf(hash);
        Principal unused = caller.current();
        return caller;
    }

    private Principal holderOf(String hash) {
        Optional<Principal> holder;
        try {
            holder = tokens.orElseThrow().holderOf(hash);
        } catch (LockstepException e) {
            // The file's error is kept from the caller. Its owner sees it with `lockstep token list`.
            throw ErrorCode.TOKEN_REFUSED.error("the server cannot read its tokens, and admits nobody");
        }
        return holder.orElseThrow(() -> ErrorCode.TOKEN_REFUSED.error("the token is unknown or revoked"));
    }
}
