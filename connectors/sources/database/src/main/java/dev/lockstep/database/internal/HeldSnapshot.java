package dev.lockstep.database.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.internal.source.SourceSnapshot;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** A {@link DatabaseSnapshot} that is held open, so that a store can be compared with it. */
public final class HeldSnapshot implements SourceSnapshot {
    private final DatabaseSnapshot snapshot;
    private final StopSignal stop;

    private HeldSnapshot(DatabaseSnapshot snapshot, StopSignal stop) {
        this.snapshot = snapshot;
        this.stop = stop;
    }

    /** A stop, now or while rows are read, is thrown as ENGINE_STOPPED. */
    public static HeldSnapshot take(Supplier<DatabaseSnapshot> snapshot, StopSignal stop) {
        try {
            return new HeldSnapshot(snapshot.get(), stop);
        } catch (StopSignal.Stopped e) {
            throw stopped();
        }
    }

    @Override
    public boolean includes(String position) {
        return !snapshot.position().isBefore(snapshot.position().ordinalOf(position));
    }

    @Override
    public boolean isReachedAt(String position) {
        return Long.compareUnsigned(
                        snapshot.position().ordinalOf(position),
                        snapshot.position().ordinal())
                >= 0;
    }

    /** Throws SCHEMA_CHANGED for a table that is gone, or whose rows can no longer be identified. */
    @Override
    public void rows(TypedTable table, Consumer<byte[]> rows) {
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
        snapshot.close();
    }
}
