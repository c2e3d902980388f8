package dev.lockstep.mysql.source.internal.server;

import dev.lockstep.format.internal.type.RelationName;

/**
 * The settings that decide what a server's log means.
 *
 * @param ignoresCase whether it does so in the names of tables
 * @param logsCascades whether the log has the rows that foreign keys change
 * @param isCrashSafe whether the log and the tables agree after any crash
 */
public record ServerSettings(boolean ignoresCase, boolean logsCascades, boolean isCrashSafe) {
    public static ServerSettings read(MySqlSession session) {
        return new ServerSettings(
                !session.text("SELECT @@lower_case_table_names").equals("0"),
                MySqlServerRequirements.logsCascades(session),
                session.text("SELECT @@sync_binlog = 1 AND @@innodb_flush_log_at_trx_commit IN (1, 3)")
                        .equals("1"));
    }

    public boolean isSameTable(RelationName one, RelationName other) {
        return ignoresCase
                ? one.name().equalsIgnoreCase(other.name()) && one.toString().equalsIgnoreCase(other.toString())
                : one.equals(other);
    }
}
