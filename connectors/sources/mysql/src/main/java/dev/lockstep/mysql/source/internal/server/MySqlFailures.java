package dev.lockstep.mysql.source.internal.server;

import com.github.shyiko.mysql.binlog.network.ServerException;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import java.security.cert.CertificateException;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLPeerUnverifiedException;

/** Turns what the drivers and Debezium throw into catalogued errors. */
public final class MySqlFailures {
    /** As the driver words it. */
    public static final String NO_PUBLIC_KEY = "RSA public key is not available";

    private MySqlFailures() {}

    public static LockstepException of(MySqlAddress address, Throwable failure) {
        List<Throwable> causes =
                Stream.iterate(failure, Objects::nonNull, Throwable::getCause).toList();
        return causes.stream()
                .flatMap(cause -> specific(cause).stream())
                .findFirst()
                .orElseGet(() -> ErrorCode.SOURCE_UNAVAILABLE.error(
                        "the connection failed: " + LockstepException.plainMessageOf(causes.get(causes.size() - 1)),
                        failure))
                .with(Fact.SOURCE, address);
    }

    private static Optional<LockstepException> specific(Throwable cause) {
        if (cause instanceof SQLException refusal && refusal.getErrorCode() > 0) {
            return Optional.of(ofServer(refusal.getErrorCode(), refusal));
        } else if (cause instanceof ServerException refusal) {
            return Optional.of(ofServer(refusal.getErrorCode(), refusal));
        } else if (String.valueOf(cause.getMessage()).contains(NO_PUBLIC_KEY)) {
            return Optional.of(ErrorCode.SOURCE_LOGIN_REFUSED.error(
                    "the server wants the password, and the connection has no TLS to protect it: use TLS, or on a network"
                            + " that you trust add allowPublicKeyRetrieval=true to the URL",
                    cause));
        } else if (isRefusedTls(cause)) {
            return Optional.of(ErrorCode.SOURCE_LOGIN_REFUSED.error("TLS failed: " + cause.getMessage(), cause));
        } else if (cause instanceof OutOfMemoryError) {
            return Optional.of(ErrorCode.MEMORY_EXHAUSTED.error("the next change does not fit in the heap", cause));
        }
        return Optional.empty();
    }

    private static boolean isRefusedTls(Throwable cause) {
        return cause instanceof CertificateException
                || cause instanceof SSLPeerUnverifiedException
                || lacksTls(cause)
                || String.valueOf(cause.getMessage()).contains("SSL hostname verification failed");
    }

    static boolean lacksTls(Throwable cause) {
        return String.valueOf(cause.getMessage()).contains("ssl not enabled in the server");
    }

    private static LockstepException ofServer(int number, Exception refusal) {
        ErrorCode code = switch (number) {
            // No access to the database, wrong password, unknown database, host not allowed, locked account, TLS
            // required.
            case 1044, 1045, 1698, 1049, 1130, 3118, 4151, 3159 -> ErrorCode.SOURCE_LOGIN_REFUSED;
            // An authentication method that the driver lacks. MySQL also asks for one at random from an unknown user.
            case 1251 -> ErrorCode.SOURCE_LOGIN_REFUSED;
            // No privilege on a table, on a column or on the server.
            case 1142, 1143, 1227 -> ErrorCode.SOURCE_SETUP;
            case 1236 -> ErrorCode.BINLOG_LOST;
            default -> ErrorCode.SOURCE_UNAVAILABLE;
        };
        return code.error(String.valueOf(refusal.getMessage()).replaceFirst("^\\(conn=\\d+\\) ", ""), refusal);
    }

    /** Whether the server has refused a statement, on a connection that works. */
    public static boolean isAnswer(LockstepException failure) {
        return failure.getCause() instanceof SQLException refusal
                && refusal.getErrorCode() > 0
                && !String.valueOf(refusal.getSQLState()).matches("(08|70).*");
    }

    /** Whether the server answered with one of some error numbers. */
    public static boolean isAnyOf(LockstepException failure, Integer... numbers) {
        return failure.getCause() instanceof SQLException refusal
                && List.of(numbers).contains(refusal.getErrorCode());
    }
}
