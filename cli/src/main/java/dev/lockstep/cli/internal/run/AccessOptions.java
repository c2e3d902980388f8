package dev.lockstep.cli.internal.run;

import dev.lockstep.access.Access;
import dev.lockstep.format.error.ErrorCode;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that guard every server of a run. */
final class AccessOptions {
    @Option(
            names = "--tokens",
            paramLabel = "FILE",
            description = "Admit only the holders of these tokens, which `lockstep token` makes.")
    @Nullable
    Path tokens;

    @Option(names = "--tls-cert", paramLabel = "FILE", description = "Serve over TLS, with this PEM certificate chain.")
    @Nullable
    Path certificate;

    @Option(names = "--tls-key", paramLabel = "FILE", description = "The certificate's private key, as PEM.")
    @Nullable
    Path key;

    @Option(names = "--insecure", description = "Serve beyond loopback even without tokens or TLS.")
    boolean insecure;

    Access read(boolean hasServer) {
        if (!hasServer && (tokens != null || certificate != null || key != null || insecure)) {
            throw ErrorCode.BAD_ARGUMENT.error("--tokens, --tls-cert, --tls-key and --insecure need a server to guard");
        }
        if ((certificate == null) != (key == null)) {
            throw ErrorCode.BAD_ARGUMENT.error("give both --tls-cert and --tls-key");
        }
        Access access = insecure ? Access.loopbackOnly().allowingInsecure() : Access.loopbackOnly();
        access = tokens == null ? access : access.withTokens(tokens);
        return certificate == null || key == null ? access : access.withTls(certificate, key);
    }
}
