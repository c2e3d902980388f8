package dev.lockstep.debezium.internal;

import static java.util.stream.Collectors.joining;

import dev.lockstep.format.internal.error.ErrorCode;
import dev.lockstep.format.internal.source.SourceTable;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Relation;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * The tables as they were where a new slot starts, so that rows and stream neither overlap nor leave a gap.
 *
 * <p>It is read with COPY. Debezium's own snapshot fetches rows by count, whatever their size, gives some types in
 * another form than its stream does, and cannot be cancelled while the slot waits for open transactions.
 */
final class Snapshot {
    private final Session session;

    private Snapshot(Session session) {
        this.session = session;
    }

    /** Moves a session into an exported snapshot, where it stays until it is closed. */
    static void enter(Session reader, String exported) {
        reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
        reader.execute("SET TRANSACTION SNAPSHOT '" + exported + "'");
    }

    /** Moves a session into the snapshot of a temporary slot, which is gone on return. Gives its place in the log. */
    static long enterNew(Session reader, StopSignal stop, Consumer<String> notices) {
        String slot = "lockstep_copy_" + UUID.randomUUID().toString().replace("-", "");
        try (Session replication = Session.openForReplication(reader.address())) {
            Attachment.Start start = Attachment.createSlot(replication, slot + " TEMPORARY", stop, notices);
            enter(reader, start.snapshot());
            replication.execute("DROP_REPLICATION_SLOT " + slot);
            return start.lsn();
        }
    }

    static Snapshot lock(Session reader, List<SourceTable> tables) {
        Snapshot snapshot = new Snapshot(reader);
        List<Relation> stored = tables.stream().map(SourceTable::relation).toList();
        snapshot.lock(stored);
        TableRequirements.check(reader, stored).forEach(snapshot::requireNotRewritten);
        return snapshot;
    }

    Instant time() {
        return session.queryOne(
                "SELECT now()", row -> row.getObject(1, OffsetDateTime.class).toInstant());
    }

    void copy(SourceTable stored, StopSignal stop, Consumer<byte[]> rows) {
        TableDefinition table = TableDefinition.read(session, stored.name()).orElseThrow();
        List<Column> columns = table.streamedColumns();
        CopyDecoder decoder = new CopyDecoder(stored.relation(), columns);
        String names = columns.stream().map(Column::name).map(Session::quote).collect(joining(", "));
        session.copy("COPY " + table.sqlName() + " (" + names + ") TO STDOUT", line -> {
            stop.throwIfRequested();
            rows.accept(decoder.decode(line));
        });
    }

    /** Gives up sooner than the server looks for deadlocks, so that the victim is never the application. */
    private void lock(List<Relation> tables) {
        if (!tables.isEmpty()) {
            String names = tables.stream()
                    .map(table -> "ONLY " + Session.quote(table.name()))
                    .collect(joining(", "));
            session.execute("SET LOCAL lock_timeout = '500ms'; LOCK TABLE " + names + " IN ACCESS SHARE MODE");
        }
    }

    /** A table that was truncated or rewritten between the slot's start and the lock looks empty in this snapshot. */
    private void requireNotRewritten(TableDefinition table) {
        if (!session.holds(
                "SELECT relfilenode = pg_relation_filenode(oid) FROM pg_class WHERE oid = ?::oid", table.oid())) {
            throw ErrorCode.SOURCE_UNAVAILABLE.error(table.name() + " was rewritten as the snapshot began");
        }
    }
}
