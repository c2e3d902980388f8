package dev.lockstep.mysql.source.internal.server;

import java.util.Optional;

/**
 * Where the binary log ends.
 *
 * @param isFiltered whether binlog_do_db or binlog_ignore_db is set
 */
record LogStatus(String file, long offset, boolean isFiltered) {
    /** Nothing if the server writes no log. */
    static Optional<LogStatus> read(MySqlSession session) {
        boolean isRenamed =
                session.product() == ServerProduct.MYSQL && MySqlServerRequirements.isAtLeast(session, 8, 2);
        return session
                .query(
                        isRenamed ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS",
                        row -> new LogStatus(
                                row.getString(1), row.getLong(2), !(row.getString(3) + row.getString(4)).isEmpty()))
                .stream()
                .findAny();
    }
}
