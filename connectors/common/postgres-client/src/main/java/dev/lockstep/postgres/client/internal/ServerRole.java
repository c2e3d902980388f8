package dev.lockstep.postgres.client.internal;

import dev.lockstep.postgres.client.internal.PostgresHosts.Timeline;
import java.sql.ResultSet;
import java.sql.SQLException;

/**
 * What a server is in its cluster.
 *
 * @param isReadOnly whether its sessions are read-only by default
 */
public record ServerRole(boolean isStandby, boolean isReadOnly, Timeline timeline) {
    /** A primary's control file can lag behind its promotion, but the name of its present log file starts with the timeline. */
    public static final String QUERY = """
            SELECT pg_is_in_recovery(), current_setting('transaction_read_only')::bool, system_identifier,
                   CASE WHEN pg_is_in_recovery() THEN greatest(timeline_id, min_recovery_end_timeline)
                        ELSE ('x' || left(pg_walfile_name(pg_current_wal_lsn()), 8))::bit(32)::int END
            FROM pg_control_system(), pg_control_checkpoint(), pg_control_recovery()""";

    /** Reads the answer to {@link #QUERY}. */
    public static ServerRole read(ResultSet row) throws SQLException {
        return new ServerRole(row.getBoolean(1), row.getBoolean(2), new Timeline(row.getString(3), row.getLong(4)));
    }
}
