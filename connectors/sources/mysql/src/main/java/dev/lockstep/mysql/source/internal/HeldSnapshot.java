package dev.lockstep.mysql.source.internal;

import dev.lockstep.debezium.engine.internal.Outage;
import dev.lockstep.debezium.engine.internal.StopSignal;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.mysql.source.internal.server.Address;
import dev.lockstep.mysql.source.internal.server.Position;
import dev.lockstep.mysql.source.internal.table.Snapshot;
import dev.lockstep.spi.internal.source.SourceSnapshot;
import dev.lockstep.spi.internal.source.SourceTable;
import java.util.List;
import java.util.function.Consumer;

/** A {@link Snapshot} that is held open for a comparison with a store. */
record HeldSnapshot(Snapshot snapshot, StopSignal stop) implements SourceSnapshot {
    /** On a busy MySQL the lock for it may come only after some tries. */
    static HeldSnapshot take(Address address, List<SourceTable> tables, StopSignal stop, Outage outage) {
        try {
            while (true) {
                try {
                    return new HeldSnapshot(Snapshot.take(address, tables), stop);
                } catch (LockstepException e) {
                    if (e.code() != ErrorCode.SOURCE_UNAVAILABLE || outage.hasLastedTooLong()) {
                        throw e;
                    }
                    stop.pause(outage.endure("Trying again to take a snapshot", e));
                }
            }
        } catch (StopSignal.Stopped e) {
            throw stopped();
        }
    }

    private static LockstepException stopped() {
        return ErrorCode.ENGINE_STOPPED.error("the source was stopped before its snapshot had been read");
    }

    @Override
    public boolean includes(String position) {
        return !snapshot.position().isBefore(onThisServer(position));
    }

    @Override
    public boolean isReachedAt(String position) {
        return !onThisServer(position).isBefore(snapshot.position());
    }

    private Position onThisServer(String text) {
        Position position = Position.parse(text);
        position.requireServer(snapshot.position().server());
        return position;
    }

    @Override
    public void rows(SourceTable table, Consumer<byte[]> rows) {
        try {
            snapshot.copy(table, stop, rows);
        } catch (StopSignal.Stopped e) {
            throw stopped();
        }
    }

    @Override
    public void close() {
        snapshot.close();
    }
}
