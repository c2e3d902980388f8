package dev.lockstep.postgres.source.internal.server;

import dev.lockstep.database.internal.LogPosition;
import dev.lockstep.format.error.ErrorCode;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.replication.LogSequenceNumber;

/**
 * A place in one database's log: every transaction that committed before {@code lsn} is in the store, and no other.
 * Stores keep its text for good, as in {@code postgres:7301234567890123456:16384:1:1798166204974282:0/1A2B3C8}. Older
 * stores have it without the timeline and the time.
 *
 * @param database the cluster's system identifier and the database's OID, which outlive any address
 * @param commitMicros when the transaction that ends at {@code lsn} committed, which tells it from another at that place
 */
public record WalPosition(String database, long timeline, long commitMicros, long lsn) implements LogPosition {
    /** In place of a timeline or a time. */
    public static final long UNKNOWN = 0;

    private static final HexFormat HEX = HexFormat.of().withUpperCase();
    private static final Pattern TEXT =
            Pattern.compile("postgres:(-?\\d+:\\d+):(?:(\\d+):(-?\\d+):)?(\\p{XDigit}+/\\p{XDigit}+)");

    public WalPosition(String database, long lsn) {
        this(database, UNKNOWN, UNKNOWN, lsn);
    }

    /** The end of the log as it is now. */
    public static WalPosition current(PostgresSession session) {
        return session.queryOne("""
                SELECT system_identifier || ':' || d.oid,
                       CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn() ELSE pg_current_wal_insert_lsn() END
                FROM pg_control_system(), pg_database d WHERE datname = current_database()""", row -> new WalPosition(row.getString(1), parseLsn(row.getString(2))));
    }

    public static WalPosition parse(String text) {
        Matcher parts = TEXT.matcher(text);
        if (!parts.matches()) {
            throw ErrorCode.SOURCE_MISMATCH.error("the store has followed a source that is not a PostgreSQL database");
        }
        long lsn = parseLsn(parts.group(4));
        return parts.group(2) == null
                ? new WalPosition(parts.group(1), lsn)
                : new WalPosition(parts.group(1), Long.parseLong(parts.group(2)), Long.parseLong(parts.group(3)), lsn);
    }

    public static long parseLsn(String text) {
        return LogSequenceNumber.valueOf(text).asLong();
    }

    public WalPosition at(long otherLsn) {
        return afterCommit(otherLsn, UNKNOWN);
    }

    public WalPosition afterCommit(long end, long micros) {
        return new WalPosition(database, timeline, micros, end);
    }

    public WalPosition on(long otherTimeline) {
        return new WalPosition(database, otherTimeline, commitMicros, lsn);
    }

    @Override
    public long ordinal() {
        return lsn;
    }

    @Override
    public long ordinalOf(String stored) {
        WalPosition other = parse(stored);
        other.requireDatabaseOf(this);
        return other.lsn;
    }

    /** The cluster's system identifier. */
    public String system() {
        return database.substring(0, database.indexOf(':'));
    }

    public long databaseOid() {
        return Long.parseLong(database.substring(database.indexOf(':') + 1));
    }

    public void requireDatabaseOf(WalPosition other) {
        if (!other.database.equals(database)) {
            throw ErrorCode.SOURCE_MISMATCH.error("the store has followed another database");
        }
    }

    @Override
    public String text() {
        StringBuilder text = new StringBuilder(96)
                .append("postgres:")
                .append(database)
                .append(':')
                .append(timeline)
                .append(':')
                .append(commitMicros)
                .append(':');
        appendHex((int) (lsn >>> Integer.SIZE), text);
        appendHex((int) lsn, text.append('/'));
        return text.toString();
    }

    /** The driver prints an LSN with String.format, which is too slow for each transaction. */
    private static void appendHex(int half, StringBuilder text) {
        for (int shift = (Integer.SIZE - 1 - Integer.numberOfLeadingZeros(half | 1)) & -4; shift >= 0; shift -= 4) {
            text.append(HEX.toLowHexDigit(half >>> shift));
        }
    }
}
