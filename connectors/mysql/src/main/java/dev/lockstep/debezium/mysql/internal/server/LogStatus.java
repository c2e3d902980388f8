package dev.lockstep.debezium.mysql.internal.server;

import java.util.List;
import java.util.Optional;

/**
 * Where the binary log ends, and which databases it holds.
 *
 * @param only empty if all are logged that are not ignored
 */
public record LogStatus(String file, long offset, List<String> only, List<String> ignored) {
    /** Nothing if the server writes no log. */
    public static Optional<LogStatus> read(Session session) {
        boolean isRenamed = session.product() == Product.MYSQL && ServerRequirements.isAtLeast(session, 8, 2);
        return session
                .query(
                        isRenamed ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS",
                        row -> new LogStatus(
                                row.getString(1), row.getLong(2), names(row.getString(3)), names(row.getString(4))))
                .stream()
                .findAny();
    }

    private static List<String> names(String list) {
        return list.isEmpty() ? List.of() : List.of(list.split(",", -1));
    }

    public boolean holds(String database) {
        return only.isEmpty() ? !ignored.contains(database) : only.contains(database);
    }
}
