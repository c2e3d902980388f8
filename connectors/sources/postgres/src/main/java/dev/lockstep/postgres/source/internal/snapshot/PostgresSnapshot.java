package dev.lockstep.postgres.source.internal.snapshot;

import dev.lockstep.database.internal.DatabaseSnapshot;
import dev.lockstep.database.internal.StopSignal;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.server.WalPosition;
import dev.lockstep.postgres.source.internal.slot.ReplicationSlot;
import dev.lockstep.spi.internal.source.TypedTable;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** An {@link ExportedSnapshot} whose tables are locked, with its position in the log. */
public record PostgresSnapshot(ExportedSnapshot exported, List<TypedTable> tables, WalPosition position, Instant time)
        implements DatabaseSnapshot {

    /** Opens the session that a snapshot will own, and closes it if no snapshot comes of it. */
    public static PostgresSnapshot withReader(
            PostgresAddress address, Function<PostgresSession, PostgresSnapshot> take) {
        PostgresSession reader = PostgresSession.open(address);
        try {
            return take.apply(reader);
        } catch (RuntimeException e) {
            reader.close();
            throw e;
        }
    }

    /**
     * Takes a snapshot beside the store's slot. A marker follows it in the log, so that even an idle stream passes its position
     * at once. That marker's commit also dates the version, so the snapshot has no time of its own.
     *
     * @param check refuses a server that cannot give it
     */
    public static PostgresSnapshot besideStream(
            PostgresSession reader,
            List<TypedTable> tables,
            Consumer<PostgresSession> check,
            StopSignal stop,
            Consumer<String> notices) {
        try (PostgresSession present = PostgresSession.open(reader.address())) {
            check.accept(present);
            ExportedSnapshot.AtLsn placed = ExportedSnapshot.enterNew(reader, stop, notices);
            placed.snapshot().lock(tables, present);
            ReplicationSlot.emitMarker(present);
            return new PostgresSnapshot(
                    placed.snapshot(), tables, WalPosition.current(present).at(placed.lsn()), Instant.EPOCH);
        }
    }

    public PostgresSnapshot of(TypedTable table) {
        return new PostgresSnapshot(exported, List.of(table), position, time);
    }

    @Override
    public void copy(TypedTable table, StopSignal stop, Consumer<byte[]> rows) {
        exported.copy(table, stop, rows);
    }

    @Override
    public void close() {
        exported.close();
    }
}
