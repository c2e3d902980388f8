package dev.lockstep.postgres.source.internal.server;

import static dev.lockstep.postgres.client.internal.PostgresClient.processOf;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.client.internal.PostgresClient;
import dev.lockstep.postgres.client.internal.PrimarySearch;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Set;

/** Recognizes the connection poolers, such as PgBouncer, through which a database cannot be followed. */
final class Poolers {
    /** Protocol violation, feature not supported. */
    private static final Set<String> REJECTIONS = Set.of("08P01", "0A000");

    private static final int ROUNDS = 3;

    private Poolers() {}

    /** Whether a login failed because what answered has no replication protocol. PostgreSQL itself always has. */
    static boolean rejectsReplication(SQLException failure) {
        return REJECTIONS.contains(Objects.requireNonNullElse(failure.getSQLState(), ""))
                && PostgresClient.messageOf(failure).contains("replication");
    }

    static LockstepException noReplication(String answer) {
        return refusal("passes queries but no replication (" + answer + ")");
    }

    /**
     * Refuses a pooler that lends a server process for one transaction at a time. The settings of a session would then be lost
     * to it, and reach the application's sessions instead, so call this before the first SET.
     */
    static void requireOwnProcess(Connection connection, PostgresAddress host) throws SQLException {
        if (PostgresClient.isDirect(connection)) {
            return;
        }
        int process = processOf(connection);
        try (Connection other = PostgresClient.logIn(host, PrimarySearch.quickly())) {
            for (int round = 0; round < ROUNDS; round++) {
                if (processOf(other) == process || processOf(connection) != process) {
                    throw refusal("shares each server process among its clients");
                }
            }
        }
    }

    private static LockstepException refusal(String fault) {
        return ErrorCode.SOURCE_SETUP.error("the address is that of a connection pooler, such as PgBouncer, which "
                + fault + "; give the host and port of PostgreSQL itself");
    }
}
