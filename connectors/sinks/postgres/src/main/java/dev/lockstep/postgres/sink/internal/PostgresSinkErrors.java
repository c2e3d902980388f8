package dev.lockstep.postgres.sink.internal;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.postgres.client.internal.PostgresClient;
import dev.lockstep.postgres.client.internal.PostgresTls;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;
import org.postgresql.util.ServerErrorMessage;

/** Turns what the driver throws into catalogued errors. */
final class PostgresSinkErrors {
    /** SQLSTATE classes that a retry may get past: connection, transaction rollback, resources, operator intervention, system. */
    private static final Set<String> TRANSIENT_CLASSES = Set.of("08", "40", "53", "57", "58");

    /** A lock has timed out, or the table has triggers that wait for the commit. */
    private static final Set<String> IN_USE_STATES = Set.of("55P03", "55006");
    /** The server is a standby, as during a failover. */
    private static final String READ_ONLY = "25006";
    /** States that show someone else has changed a table: a key is there already, or the table or a column is gone. */
    private static final Set<String> DRIFT_STATES = Set.of("23505", "42P01", "42703");

    private static final String NO_PASSWORD_OR_TLS = "08004";

    private PostgresSinkErrors() {}

    static LockstepException of(SQLException failure) {
        String state = requireNonNullElse(failure.getSQLState(), "");
        ServerErrorMessage fromServer = PostgresClient.serverMessage(failure).orElse(null);
        // The driver has states of its own for a connection that is closed under it.
        boolean isTransient = fromServer == null
                ? !state.equals(NO_PASSWORD_OR_TLS) && !PostgresTls.isRefusal(failure)
                : IN_USE_STATES.contains(state)
                        || state.equals(READ_ONLY)
                        || isClosedDatabase(fromServer)
                        || TRANSIENT_CLASSES.stream().anyMatch(state::startsWith);
        String message = PostgresClient.messageOf(failure);
        return (isTransient ? ErrorCode.SINK_UNAVAILABLE : ErrorCode.SINK_REFUSED).error(message, failure);
    }

    /** ALLOW_CONNECTIONS is off, as for maintenance. A statement can fail with the same state. */
    private static boolean isClosedDatabase(ServerErrorMessage message) {
        return "55000".equals(message.getSQLState()) && "CheckMyDatabase".equals(message.getRoutine());
    }

    /** What the server refuses of one view fails that view alone. Any other error is given back. */
    static LockstepException ofView(String view, LockstepException error) {
        return (error.code() == ErrorCode.SINK_REFUSED ? viewFailure(error) : error).with(Fact.VIEW, view);
    }

    static LockstepException viewFailure(LockstepException error) {
        String detail = serverMessage(error)
                .map(ServerErrorMessage::getDetail)
                .map(text -> ": " + text)
                .orElse("");
        return ErrorCode.SINK_VIEW_FAILED.error(error.plainMessage() + detail, error);
    }

    static Optional<ServerErrorMessage> serverMessage(LockstepException error) {
        return PostgresClient.serverMessage(error.getCause());
    }

    static boolean isInUse(LockstepException error) {
        return error.getCause() instanceof SQLException sql
                && IN_USE_STATES.contains(requireNonNullElse(sql.getSQLState(), ""));
    }

    /** Whether a write failed because the table is not as the sink left it. */
    static boolean showsDrift(LockstepException error) {
        return error.getCause() instanceof SQLException sql
                && DRIFT_STATES.contains(requireNonNullElse(sql.getSQLState(), ""));
    }
}
