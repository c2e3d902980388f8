package dev.lockstep.postgres.source.internal.snapshot;

import static java.util.stream.Collectors.joining;

import dev.lockstep.database.internal.StopSignal;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.postgres.client.internal.PostgresClient;
import dev.lockstep.postgres.source.internal.catalog.DefinitionChange;
import dev.lockstep.postgres.source.internal.catalog.Partition;
import dev.lockstep.postgres.source.internal.catalog.Publication;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition;
import dev.lockstep.postgres.source.internal.catalog.TableOrigin;
import dev.lockstep.postgres.source.internal.row.ColumnMapping;
import dev.lockstep.postgres.source.internal.row.CopyDecoder;
import dev.lockstep.postgres.source.internal.row.TextRowAligner;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.setup.PostgresTableRequirements;
import dev.lockstep.postgres.source.internal.slot.ReplicationSlot;
import dev.lockstep.spi.internal.source.TypedTable;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * Some tables as they were where a new slot starts, so that rows and stream neither overlap nor leave a gap. It lasts
 * until its reader is closed.
 *
 * <p>It is read with COPY. Debezium's own snapshot fetches rows by count, whatever their size, gives some types in
 * another form than its stream does, and cannot be cancelled while the slot waits for open transactions.
 */
public final class ExportedSnapshot {
    private final PostgresSession reader;

    private ExportedSnapshot(PostgresSession reader) {
        this.reader = reader;
    }

    /** Moves a session into an exported snapshot. */
    public static ExportedSnapshot enter(PostgresSession reader, String exported) {
        reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
        reader.execute("SET TRANSACTION SNAPSHOT '" + exported + "'");
        return new ExportedSnapshot(reader);
    }

    /** A snapshot, and the place in the log before which it sees every transaction and after which it sees none. */
    record AtLsn(ExportedSnapshot snapshot, long lsn) {}

    /** Moves a session into the snapshot of a temporary slot, which is gone again on return. */
    static AtLsn enterNew(PostgresSession reader, StopSignal stop, Consumer<String> notices) {
        String slot = "lockstep_copy_" + UUID.randomUUID().toString().replace("-", "");
        try (PostgresSession replication = PostgresSession.openForReplication(reader.address())) {
            ReplicationSlot.Start start = ReplicationSlot.createSlot(replication, slot + " TEMPORARY", stop, notices);
            ExportedSnapshot snapshot = enter(reader, start.snapshot());
            replication.execute("DROP_REPLICATION_SLOT " + slot);
            return new AtLsn(snapshot, start.lsn());
        }
    }

    public Instant time() {
        return reader.queryOne(
                "SELECT now()", row -> row.getObject(1, OffsetDateTime.class).toInstant());
    }

    /**
     * Keeps DDL off those of the tables that exist. COPY goes by the newest catalog, so DDL between the slot's start and
     * the lock would make a table look empty, or give one column for another.
     *
     * @param present a session that is in no snapshot
     */
    public void lock(List<TypedTable> tables, PostgresSession present) {
        // Gives up sooner than the server looks for deadlocks, so that the victim is never the application.
        reader.execute("SET LOCAL lock_timeout = '500ms'");
        for (TypedTable table : tables) {
            Optional<TableDefinition> then = TableDefinition.find(reader, table);
            then.ifPresent(found -> reader.execute("LOCK TABLE " + (found.isPartitioned() ? "" : "ONLY ")
                    + found.sqlName() + " IN ACCESS SHARE MODE"));
            if (!then.equals(TableDefinition.find(present, table))) {
                throw ErrorCode.SOURCE_UNAVAILABLE.error(
                        table.name() + " was altered or rewritten as the snapshot began");
            }
        }
    }

    /** Gives a wanted table the definition and the origin that it has in the snapshot, or refuses it. */
    public TypedTable withOrigin(TypedTable wanted, String publication) {
        return withOrigin(wanted, PostgresTableRequirements.check(reader, wanted), publication);
    }

    TypedTable withOrigin(TypedTable wanted, TableDefinition table, String publication) {
        TypedTable present =
                new DefinitionChange(wanted, table).forSnapshot(reader, new Publication(reader, publication));
        if (TableOrigin.of(present).membership() == 0) {
            throw ErrorCode.SOURCE_UNAVAILABLE.error(wanted.name() + " was replaced as the snapshot began");
        }
        return present;
    }

    /** Hands over the rows of a locked table, or those of its stale partitions. */
    void copy(TypedTable stored, StopSignal stop, Consumer<byte[]> rows) {
        TableDefinition table = TableDefinition.require(reader, stored);
        ColumnMapping mapping = ColumnMapping.inCatalog(stored, table);
        List<Column> columns =
                mapping.usedPlaces().stream().map(table.streamedColumns()::get).toList();
        // No lock keeps a label from being renamed, and COPY prints the newest.
        Consumer<String> onUnknownValue = column -> {
            if (stored.relation().equals(table.relation())) {
                throw ErrorCode.SOURCE_UNAVAILABLE.error(
                        "the type of " + column + " in " + stored.name() + " was altered during the snapshot");
            }
        };

        TextRowAligner aligner = new TextRowAligner(stored.relation(), mapping.narrowed());
        String names =
                columns.stream().map(Column::name).map(PostgresClient::quote).collect(joining(", "));
        List<String> scans = table.isPartitioned()
                ? Partition.scans(reader, table, stored.stalePartitions())
                : List.of("ONLY " + table.sqlName());
        for (String scan : scans) {
            reader.copy("COPY (SELECT " + names + " FROM " + scan + ") TO STDOUT", line -> {
                stop.throwIfRequested();
                rows.accept(aligner.align(CopyDecoder.decode(line, columns.size()), onUnknownValue));
            });
        }
    }

    /** Ends the snapshot, by closing its reader. */
    public void close() {
        reader.close();
    }
}
