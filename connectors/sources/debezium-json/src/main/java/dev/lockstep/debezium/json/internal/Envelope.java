package dev.lockstep.debezium.json.internal;

import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.mysql.ddl.internal.MySqlStatement;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a record says of its place in Debezium's stream. A number that it lacks is 0.
 *
 * @param transaction the id from the transaction metadata, of PostgreSQL's only the xid, or null without that
 * @param lsn of a change, of a whole snapshot, or for an END the end of its commit. From a binlog, an END has the number
 *     that {@link BinlogCommits} gives it, and its changes one less
 * @param previousCommit the END's LSN of the transaction before a change's own
 * @param binlogPlace where in the binlog a change lies, as a number that rises, or 0
 * @param sourceMicros when the source made a change, by its own log, so that a second copy has the same
 * @param statement that of a schema change, if it can change rows. The record is then a change that commits by itself
 * @param table as {@code schema.table}
 * @param totalOrder counts a transaction's events from 1, and {@code tableOrder} those of one table
 * @param eventCount of an END, and {@code tableCounts} the same for each table
 */
public record Envelope(
        Kind kind,
        boolean isBinlog,
        @Nullable String transaction,
        long lsn,
        long previousCommit,
        long binlogPlace,
        long sourceMicros,
        @Nullable MySqlStatement statement,
        String table,
        long totalOrder,
        long tableOrder,
        boolean endsSnapshot,
        boolean isDelete,
        long micros,
        long eventCount,
        Map<String, Long> tableCounts) {
    public enum Kind {
        SNAPSHOT_ROW,
        CHANGE,
        /** A logical decoding message. It changes no row, but END counts it. */
        MESSAGE,
        BEGIN,
        END,
        /** A tombstone, a heartbeat or a schema change that changes no row. */
        NONE
    }

    /** Reads a record's value, which is null for a tombstone. */
    public static Envelope of(byte @Nullable [] value) {
        return new EnvelopeReader().read(value);
    }

    /**
     * Whether this change is of a transaction that committed at or before an LSN. Its own LSN cannot tell that, since a
     * long transaction makes changes before others commit.
     */
    public boolean isCommittedBy(long commit) {
        return previousCommit < commit && lsn < commit;
    }

    /** Whether this is a TRUNCATE or another statement of MySQL's, which commits by itself and has no END. */
    public boolean isLone() {
        return isBinlog && kind == Kind.CHANGE && transaction != null && totalOrder == 0;
    }

    /** Whether this is a statement that stops views or does nothing, as opposed to one that truncates a table. */
    public boolean isDdl() {
        return statement != null && (statement.effect() != MySqlStatement.Effect.TRUNCATION || table.endsWith("."));
    }

    /** Whether this is a CREATE TABLE that has a cascade or belongs to a snapshot. The latter has no transaction of its own. */
    public boolean isDefinition() {
        return statement != null && statement.effect() == MySqlStatement.Effect.CREATION;
    }

    /** Whether this is a statement that may touch one of some tables. */
    public boolean touches(List<RelationName> tables) {
        MySqlStatement known = statement;
        return known != null && tables.stream().anyMatch(each -> StatementEffects.touches(known, each));
    }

    /** When the source made the change, or failing that now. */
    public Instant time() {
        return micros == 0 ? Instant.now() : Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }
}
