package dev.lockstep.debezium.json.internal.event;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.mysql.ddl.internal.MySqlStatement;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The fields of a record that put it in order, without its rows. A number that the record lacks is 0.
 *
 * @param transaction the id from the transaction metadata, or null without that. Of PostgreSQL's it is only the xid.
 * @param lsn the LSN of a change or of a whole snapshot, and for an END that of its commit's end. From a binlog, an END has
 *     the number that {@link BinlogCommits} gives its transaction, and the changes have one less.
 * @param previousCommit the LSN of the END of the transaction before a change's own
 * @param binlogPlace where a change lies in the binlog, as a number that rises
 * @param sourceMicros when the source made a change, by its own log, so a repeated record has the same time
 * @param statement the DDL of a schema change that can change rows. The record then counts as a change.
 * @param table as {@code schema.table}
 * @param totalOrder counts a transaction's events from 1
 * @param tableOrder counts the events of one table in a transaction from 1
 * @param eventCount how many events an END's transaction had
 * @param tableCounts the same for each table
 */
public record RecordHeader(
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
    /** The record of a tombstone, which has no value. */
    static final RecordHeader TOMBSTONE =
            new RecordHeader(Kind.NONE, false, null, 0, 0, 0, 0, null, ".", 0, 0, false, false, 0, 0, Map.of());

    private record Place(@Nullable String transaction, long number) {}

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

    /** Copies from an event what outlasts its buffer. */
    static RecordHeader of(DebeziumEvent event) {
        SourceBlock origin = event.origin();
        long binlogPosition = origin.binlogPosition();
        MySqlStatement statement = binlogPosition == 0 ? null : event.statement();
        Kind kind = statement == null ? kindOf(event) : Kind.CHANGE;
        boolean isMarker = kind == Kind.BEGIN || kind == Kind.END;
        long binlogCommit = event.isMarkedWithLsn() ? 0 : BinlogCommits.numberOf(event.markedId());
        boolean isBinlog = isMarker ? binlogCommit != 0 : origin.namesBinlogConnector();
        Place place = isBinlog ? placeInBinlog(event, kind, binlogCommit) : placeInWal(event, isMarker);
        return new RecordHeader(
                kind,
                isBinlog,
                place.transaction(),
                place.number(),
                origin.previousCommit(),
                binlogPosition == 0 ? 0 : BinlogCommits.place(origin.binlogFile(), binlogPosition),
                origin.micros(),
                statement,
                Objects.requireNonNullElse(origin.schema(), "") + '.' + (origin.namesTable() ? origin.table() : ""),
                event.totalOrder(),
                event.tableOrder(),
                origin.snapshot().equals("last"),
                event.operation() == DebeziumEvent.Operation.DELETE,
                event.micros(),
                Math.max(0, event.eventCount()),
                event.tableCounts());
    }

    private static Kind kindOf(DebeziumEvent event) {
        return switch (event.operation()) {
            case SNAPSHOT_ROW -> Kind.SNAPSHOT_ROW;
            case INSERT, UPDATE, DELETE, TRUNCATE -> Kind.CHANGE;
            case MESSAGE -> Kind.MESSAGE;
            case BEGIN -> Kind.BEGIN;
            case END -> Kind.END;
            case NONE -> Kind.NONE;
        };
    }

    private static Place placeInWal(DebeziumEvent event, boolean isMarker) {
        if (isMarker && !event.isMarkedWithLsn()) {
            throw ErrorCode.CONNECTOR_SETUP.error(
                    "the transaction's id gives no place in the log of PostgreSQL, MySQL or"
                            + " MariaDB, as with early releases of Debezium; upgrade it, or end the URL with ?transactions=per-event");
        }
        return new Place(
                event.isMarkedWithLsn() ? event.markedTransaction() : null,
                isMarker ? event.markedLsn() : event.origin().lsn());
    }

    private static Place placeInBinlog(DebeziumEvent event, Kind kind, long commit) {
        SourceBlock origin = event.origin();
        String marked = commit == 0 ? null : event.markedId();
        if (kind != Kind.CHANGE) {
            return new Place(marked, kind == Kind.SNAPSHOT_ROW ? origin.binlogPosition() : commit);
        }
        if (commit != 0 || (event.operation() != DebeziumEvent.Operation.TRUNCATE && event.statement() == null)) {
            return new Place(marked, commit - 1);
        }
        // A statement that commits by itself has no transaction block, so its source block must name it.
        long number = BinlogCommits.numberOfAutocommit(origin);
        String id = Objects.requireNonNullElseGet(
                origin.transaction(), () -> "file=" + origin.binlogFileName() + ",pos=" + origin.binlogPosition());
        return new Place(number == 0 ? null : id, number - 1);
    }

    /**
     * Whether this change is of a transaction that committed at or before an LSN. Its own LSN cannot tell that, since a
     * long transaction makes changes before others commit.
     */
    public boolean isCommittedBy(long commit) {
        return previousCommit < commit && lsn < commit;
    }

    /** Whether this is a TRUNCATE or another statement of MySQL's, which commits by itself and has no END. */
    public boolean isAutocommit() {
        return isBinlog && kind == Kind.CHANGE && transaction != null && totalOrder == 0;
    }

    /** Whether this is a statement other than a TRUNCATE of a named table. It changes no stored row, but may stop views. */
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
        return known != null && tables.stream().anyMatch(each -> SchemaChangeRecords.touches(known, each));
    }

    /** When the source made the change, or failing that now. */
    public Instant time() {
        return micros == 0 ? Instant.now() : Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }
}
