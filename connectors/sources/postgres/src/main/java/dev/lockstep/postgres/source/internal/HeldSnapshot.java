package dev.lockstep.postgres.source.internal;

import dev.lockstep.debezium.engine.internal.StopSignal;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.postgres.client.internal.Address;
import dev.lockstep.spi.internal.source.SourceSnapshot;
import dev.lockstep.spi.internal.source.SourceTable;
import java.util.List;
import java.util.function.Consumer;

/** A {@link Snapshot} that is held open for a comparison with a store. */
final class HeldSnapshot implements SourceSnapshot {
    private final Session reader;
    private final Snapshot snapshot;
    private final Position position;
    private final StopSignal stop;

    private HeldSnapshot(Session reader, Snapshot snapshot, Position position, StopSignal stop) {
        this.reader = reader;
        this.snapshot = snapshot;
        this.position = position;
        this.stop = stop;
    }

    static HeldSnapshot take(Address address, List<SourceTable> tables, StopSignal stop, Consumer<String> notices) {
        Session reader = Session.open(address);
        try (Session session = Session.open(address)) {
            ServerRequirements.check(session);
            Snapshot.Placed placed = Snapshot.enterNew(reader, stop, notices);
            placed.snapshot().lock(tables, session);
            Attachment.emitMarker(session);
            return new HeldSnapshot(
                    reader, placed.snapshot(), Position.current(session).at(placed.lsn()), stop);
        } catch (RuntimeException e) {
            reader.close();
            throw e instanceof StopSignal.Stopped ? stopped() : e;
        }
    }

    @Override
    public boolean includes(String other) {
        return !position.isBefore(lsnOf(other));
    }

    @Override
    public boolean isReachedAt(String other) {
        return !position.at(lsnOf(other)).isBefore(position.lsn());
    }

    private long lsnOf(String text) {
        Position other = Position.parse(text);
        other.requireDatabaseOf(position);
        return other.lsn();
    }

    /** Throws SCHEMA_CHANGED for a table that is gone, or whose rows can no longer be identified. */
    @Override
    public void rows(SourceTable table, Consumer<byte[]> rows) {
        try {
            snapshot.copy(table, stop, rows);
        } catch (StopSignal.Stopped e) {
            throw stopped();
        }
    }

    private static LockstepException stopped() {
        return ErrorCode.ENGINE_STOPPED.error("the source was stopped before its snapshot had been read");
    }

    @Override
    public void close() {
        reader.close();
    }
}
