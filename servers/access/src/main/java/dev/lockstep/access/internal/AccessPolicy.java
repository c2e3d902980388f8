package dev.lockstep.access.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How a run's servers are guarded. Tokens and TLS, once given, hold on every address.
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

    /** The address to bind. A name is resolved only here, so what is bound is what was judged. */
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
            // What is wrong with the file is no business of a caller's. `token list` tells its owner.
            throw ErrorCode.TOKEN_REFUSED.error("the server cannot read its tokens, and admits nobody");
        }
        return holder.orElseThrow(() -> ErrorCode.TOKEN_REFUSED.error("the token is unknown or revoked"));
    }
}
