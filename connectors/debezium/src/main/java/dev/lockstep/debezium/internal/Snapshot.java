package dev.lockstep.debezium.internal;

import static java.util.stream.Collectors.joining;

import dev.lockstep.format.internal.error.ErrorCode;
import dev.lockstep.format.internal.source.Ingest;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Relation;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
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
    static Snapshot enter(Session session, String exported) {
        session.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
        session.execute("SET TRANSACTION SNAPSHOT '" + exported + "'");
        return new Snapshot(session);
    }

    Instant time() {
        return session.queryOne(
                "SELECT now()", row -> row.getObject(1, OffsetDateTime.class).toInstant());
    }

    /** Inserts every row into the open transaction. */
    void copyInto(Ingest ingest, StopSignal stop, Consumer<String> notices) {
        List<Relation> stored = ingest.tables();
        lock(stored);
        List<TableDefinition> tables = TableRequirements.check(session, stored);
        tables.forEach(this::requireNotRewritten);
        for (int i = 0; i < tables.size(); i++) {
            int index = i;
            TableDefinition table = tables.get(index);
            List<Column> columns = table.streamedColumns();
            CopyDecoder decoder = new CopyDecoder(stored.get(index), columns);
            String names =
                    columns.stream().map(Column::name).map(Session::quote).collect(joining(", "));
            notices.accept("Taking a snapshot of " + table.name() + ".");
            session.copy("COPY " + table.sqlName() + " (" + names + ") TO STDOUT", line -> {
                stop.throwIfRequested();
                ingest.insert(index, decoder.decode(line));
            });
        }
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
