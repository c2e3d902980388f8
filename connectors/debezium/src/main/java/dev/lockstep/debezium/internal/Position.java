package dev.lockstep.debezium.internal;

import dev.lockstep.format.error.ErrorCode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.replication.LogSequenceNumber;

/**
 * A place in one database's log: every transaction that committed before {@code lsn} is in the store, and no other.
 * Stores keep its text for good, as in {@code postgres:7301234567890123456:16384:0/1A2B3C8}.
 *
 * @param database the cluster's system identifier and the database's OID, which outlive any address
 */
record Position(String database, long lsn) {
    private static final Pattern TEXT = Pattern.compile("postgres:(-?\\d+:\\d+):(\\p{XDigit}+/\\p{XDigit}+)");

    /** The end of the log as it is now. */
    static Position current(Session session) {
        return session.queryOne("""
                SELECT system_identifier || ':' || d.oid,
                       CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn() ELSE pg_current_wal_insert_lsn() END
                FROM pg_control_system(), pg_database d WHERE datname = current_database()""", row -> new Position(row.getString(1), parseLsn(row.getString(2))));
    }

    static Position parse(String text) {
        Matcher parts = TEXT.matcher(text);
        if (!parts.matches()) {
            throw ErrorCode.SOURCE_MISMATCH.error("the store has followed a source that is not a PostgreSQL database");
        }
        return new Position(parts.group(1), parseLsn(parts.group(2)));
    }

    static long parseLsn(String text) {
        return LogSequenceNumber.valueOf(text).asLong();
    }

    Position at(long otherLsn) {
        return new Position(database, otherLsn);
    }

    boolean isBefore(long otherLsn) {
        return Long.compareUnsigned(lsn, otherLsn) < 0;
    }

    /** Refuses a database whose log does not hold this position. */
    void requireIn(Session session) {
        Position end = current(session);
        requireDatabaseOf(end);
        if (end.isBefore(lsn)) {
            throw ErrorCode.SOURCE_MISMATCH.error(
                    "the store is ahead of the database, which has lost committed history");
        }
    }

    void requireDatabaseOf(Position other) {
        if (!other.database.equals(database)) {
            throw ErrorCode.SOURCE_MISMATCH.error("the store has followed another database");
        }
    }

    String text() {
        return "postgres:" + database + ":" + LogSequenceNumber.valueOf(lsn).asString();
    }
}
