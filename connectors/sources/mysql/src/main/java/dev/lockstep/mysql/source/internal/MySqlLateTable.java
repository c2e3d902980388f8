package dev.lockstep.mysql.source.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.database.internal.ChangedColumns;
import dev.lockstep.database.internal.DatabaseSnapshot;
import dev.lockstep.database.internal.Deadline;
import dev.lockstep.database.internal.LateTable;
import dev.lockstep.database.internal.LogPosition;
import dev.lockstep.database.internal.StopSignal;
import dev.lockstep.database.internal.TableChange;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.mysql.source.internal.ddl.DdlReader;
import dev.lockstep.mysql.source.internal.ddl.InPlaceChange;
import dev.lockstep.mysql.source.internal.log.LogEntry;
import dev.lockstep.mysql.source.internal.server.BinlogPosition;
import dev.lockstep.mysql.source.internal.server.MySqlSession;
import dev.lockstep.mysql.source.internal.table.MySqlSnapshot;
import dev.lockstep.mysql.source.internal.table.PresentTable;
import dev.lockstep.mysql.source.internal.table.TableLogReader;
import dev.lockstep.spi.internal.source.TypedTable;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * MySQL's part in a late snapshot. The copy is of the present table, so it starts once the stream has caught up, and has told what
 * the table and its columns are called by now.
 */
final class MySqlLateTable implements LateTable<LogEntry> {
    private static final Duration LOOK_INTERVAL = Duration.ofMillis(100);

    private final DdlReader ddl;
    private final TypedTable wanted;

    /** Where the log ended when the attempt began, or when the table was found missing. */
    private BinlogPosition present;

    /** It counts only once the log up to that moment has shown no rename, which would have begun a new attempt. */
    private @Nullable LockstepException absence;

    private Deadline nextLook = Deadline.after(Duration.ZERO);
    private volatile @Nullable TypedTable defined;
    private @Nullable TableLogReader reader;

    /** Whether the open transaction does something to the table that its definition at the start does not explain. */
    private boolean isUnexplained;

    /** The ordinal at which the last such transaction ends. One that ends before the snapshot does no harm. */
    private long lastUnexplained;

    MySqlLateTable(DdlReader ddl, TypedTable wanted) {
        this.ddl = ddl;
        this.wanted = wanted;
        try (MySqlSession session = MySqlSession.open(ddl.address())) {
            present = BinlogPosition.current(session);
        }
    }

    @Override
    public Coverage coverageAt(LogPosition position) {
        requireServerOf((BinlogPosition) position);
        if (position.isBefore(present.ordinal()) || !nextLook.hasPassed()) {
            return Coverage.NOT_YET;
        } else if (absence != null) {
            throw absence;
        }
        try (MySqlSession session = MySqlSession.open(ddl.address())) {
            try {
                return define(session);
            } catch (LockstepException e) {
                if (e.code() != ErrorCode.SCHEMA_CHANGED) {
                    throw e;
                }
                absence = e;
                present = BinlogPosition.current(session);
                return Coverage.NOT_YET;
            }
        }
    }

    private Coverage define(MySqlSession session) {
        PresentTable table = PresentTable.find(session, ddl.store(), wanted);
        if (table.awaitsColumn(session, ddl.store())) {
            nextLook = Deadline.after(LOOK_INTERVAL);
            return Coverage.NOT_YET;
        }
        TypedTable copy = table.define(session);
        defined = copy;
        // The log is read for the table as the store will give it out after the copy.
        reader = new TableLogReader(
                new TypedTable(copy.number(), copy.relation(), copy.origin(), copy.altered(), copy.omitted()), ddl);
        return Coverage.COMPLETE;
    }

    /** The places in two servers' logs cannot be compared. */
    private void requireServerOf(BinlogPosition position) {
        if (!position.server().equals(present.server())) {
            throw ErrorCode.SOURCE_UNAVAILABLE.error(
                    "the address now leads to another server than the one whose log is read");
        }
    }

    @Override
    public DatabaseSnapshot takeSnapshot(StopSignal stop) {
        return MySqlSnapshot.forStore(ddl.address(), List.of(requireNonNull(defined)));
    }

    @Override
    public void decode(LogEntry entry, Consumer<TableChange> changes) {
        try {
            requireNonNull(reader).read(entry, new Decoded(changes));
        } catch (LockstepException e) {
            if (!TableLogReader.isLoss(e)) {
                throw e;
            }
            isUnexplained = true;
        }
    }

    @Override
    public void commit(LogPosition end) {
        if (isUnexplained) {
            lastUnexplained = end.ordinal();
        }
        discard();
    }

    @Override
    public void discard() {
        isUnexplained = false;
    }

    @Override
    public void verify(TypedTable copied, LogPosition snapshot) {
        requireServerOf((BinlogPosition) snapshot);
        if (snapshot.isBefore(lastUnexplained)) {
            throw ErrorCode.SOURCE_UNAVAILABLE.error(
                    copied.name() + " was altered, or changed with no event, during its snapshot");
        }
    }

    /** A session can turn the log off for itself, so another attempt may well succeed. */
    @Override
    public LockstepException replayFailure(LockstepException refusal) {
        return TableLogReader.isLoss(refusal)
                ? ErrorCode.SOURCE_UNAVAILABLE.error(
                        wanted.name() + " was changed with no event during its snapshot", refusal)
                : refusal;
    }

    private final class Decoded implements TableLogReader.Listener {
        private final Consumer<TableChange> changes;

        Decoded(Consumer<TableChange> changes) {
            this.changes = changes;
        }

        @Override
        public void change(byte @Nullable [] before, byte @Nullable [] after) {
            changes.accept(TableChange.of(before, after));
        }

        @Override
        public void truncate() {
            changes.accept(TableChange.truncation());
        }

        @Override
        public void lose(ChangedColumns columns) {
            isUnexplained = true;
        }

        @Override
        public void migrate(InPlaceChange change) {
            isUnexplained = true;
        }
    }
}
