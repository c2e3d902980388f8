package dev.lockstep.mysql.source.internal;

import dev.lockstep.database.internal.ChangedColumns;
import dev.lockstep.database.internal.DatabaseSnapshot;
import dev.lockstep.database.internal.LateTable;
import dev.lockstep.database.internal.LogPosition;
import dev.lockstep.database.internal.StopSignal;
import dev.lockstep.database.internal.TableChange;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.mysql.source.internal.log.LogEntry;
import dev.lockstep.mysql.source.internal.server.MySqlAddress;
import dev.lockstep.mysql.source.internal.server.MySqlSession;
import dev.lockstep.mysql.source.internal.server.ServerSettings;
import dev.lockstep.mysql.source.internal.table.MySqlSnapshot;
import dev.lockstep.mysql.source.internal.table.TableLogReader;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** MySQL's part in a late snapshot. The log carries every table, so the copy can start at once. */
final class MySqlLateTable implements LateTable<LogEntry> {
    private final MySqlAddress address;
    private final TableLogReader reader;

    /** Whether the open transaction does something to the table that its definition at the start does not explain. */
    private boolean isUnexplained;
    /** The ordinal at which the last such transaction ends. One that ends before the snapshot does no harm. */
    private long lastUnexplained;
    /** The columns in which the open transaction has put what their stored types rule out, such as a new label. */
    private final Set<ChangedColumns> outgrown = new HashSet<>();
    /** For each such finding, the ordinal at which its last transaction ends. */
    private final Map<ChangedColumns, Long> lastOutgrown = new HashMap<>();

    MySqlLateTable(MySqlAddress address, ServerSettings server, TypedTable wanted) {
        this.address = address;
        try (MySqlSession session = MySqlSession.open(address)) {
            reader = new TableLogReader(MySqlSnapshot.withOrigin(session, wanted), server);
        }
    }

    @Override
    public DatabaseSnapshot takeSnapshot(StopSignal stop) {
        return MySqlSnapshot.forStore(address, List.of(reader.table()));
    }

    @Override
    public void decode(LogEntry entry, Consumer<TableChange> changes) {
        try {
            reader.read(entry, new Decoded(changes));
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
        outgrown.forEach(columns -> lastOutgrown.put(columns, end.ordinal()));
        discard();
    }

    @Override
    public void discard() {
        isUnexplained = false;
        outgrown.clear();
    }

    @Override
    public List<ChangedColumns> verify(TypedTable copied, List<ChangedColumns> changedInCopy, LogPosition snapshot) {
        if (snapshot.isBefore(lastUnexplained)) {
            throw ErrorCode.SOURCE_UNAVAILABLE.error(
                    copied.name() + " was altered, or changed with no event, during its snapshot");
        }
        return lastOutgrown.entrySet().stream()
                .filter(finding -> snapshot.isBefore(finding.getValue()))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** A session can turn the log off for itself, so another attempt may well succeed. */
    @Override
    public LockstepException replayFailure(LockstepException refusal) {
        return TableLogReader.isLoss(refusal)
                ? ErrorCode.SOURCE_UNAVAILABLE.error(
                        reader.table().name() + " was changed with no event during its snapshot", refusal)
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
        public void redefine(ChangedColumns changed, String origin) {
            if (origin.equals(reader.table().origin())) {
                outgrown.add(changed);
            } else {
                isUnexplained = true;
            }
        }
    }
}
