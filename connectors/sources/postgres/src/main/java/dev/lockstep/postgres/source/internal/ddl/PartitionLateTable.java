package dev.lockstep.postgres.source.internal.ddl;

import dev.lockstep.database.internal.DatabaseSnapshot;
import dev.lockstep.database.internal.LateTable;
import dev.lockstep.database.internal.LogPosition;
import dev.lockstep.database.internal.StopSignal;
import dev.lockstep.database.internal.TableChange;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.source.internal.catalog.TableOrigin;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.server.WalPosition;
import dev.lockstep.postgres.source.internal.slot.ReplicationSlot;
import dev.lockstep.postgres.source.internal.stream.ChangeEvent;
import dev.lockstep.spi.internal.source.TypedTable;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The late snapshot of a table's stale partitions. Those that the table still has are copied as a whole table would be. If it has
 * none of them, nothing is read, and the repair ends once the stream has passed a marker, and so the DDL that removed them.
 *
 * <p>The table stays behind the fence meanwhile. DDL on a stale partition therefore changes the table's origin before the stream
 * gets past it, and the attempt starts over.
 */
public final class PartitionLateTable implements LateTable<ChangeEvent> {
    private final PostgresAddress address;
    private final TypedTable wanted;
    private final Set<Long> copied;
    private final @Nullable LateTable<ChangeEvent> copy;

    private PartitionLateTable(PostgresAddress address, TypedTable wanted, Supplier<LateTable<ChangeEvent>> begin) {
        this.address = address;
        this.wanted = wanted;
        copied = new HashSet<>(wanted.stalePartitions().orElseThrow());
        copied.retainAll(TableOrigin.of(wanted).partitions().keySet());
        copy = copied.isEmpty() ? null : begin.get();
    }

    /** @param begin starts the ordinary late snapshot, which is all that a table without stale partitions needs */
    public static LateTable<ChangeEvent> around(
            PostgresAddress address, TypedTable wanted, Supplier<LateTable<ChangeEvent>> begin) {
        return wanted.stalePartitions().isEmpty() ? begin.get() : new PartitionLateTable(address, wanted, begin);
    }

    /** A long copy outlasts the creation or truncation of other partitions. */
    @Override
    public boolean serves(TypedTable now) {
        if (!now.withOrigin(wanted.origin()).equals(wanted)) {
            return false;
        }
        TableOrigin before = TableOrigin.of(wanted);
        TableOrigin after = TableOrigin.of(now);
        return before.traces().formerChildren().losses()
                        == after.traces().formerChildren().losses()
                && wanted.stalePartitions().orElseThrow().stream()
                        .allMatch(partition -> after.nodeOf(partition) == before.nodeOf(partition)
                                && Objects.equals(
                                        after.partitions().get(partition),
                                        before.partitions().get(partition)));
    }

    @Override
    public Coverage coverageAt(LogPosition position) {
        return copy == null ? Coverage.COMPLETE : copy.coverageAt(position);
    }

    @Override
    public DatabaseSnapshot takeSnapshot(StopSignal stop) {
        if (copy != null) {
            return copy.takeSnapshot(stop);
        }
        try (PostgresSession session = PostgresSession.open(address)) {
            stop.onRequest(session::abort);
            return new NoRows(List.of(wanted), WalPosition.current(session).at(ReplicationSlot.emitMarker(session)));
        }
    }

    private record NoRows(List<TypedTable> tables, LogPosition position) implements DatabaseSnapshot {
        /** The marker's commit dates the version. */
        @Override
        public Instant time() {
            return Instant.EPOCH;
        }

        @Override
        public void copy(TypedTable table, StopSignal stop, Consumer<byte[]> rows) {}

        @Override
        public void close() {}
    }

    @Override
    public void decode(ChangeEvent event, Consumer<TableChange> changes) {
        if (copy != null && copied.contains(event.table())) {
            copy.decode(event, changes);
        }
    }

    @Override
    public void commit(LogPosition end) {
        if (copy != null) {
            copy.commit(end);
        }
    }

    @Override
    public void discard() {
        if (copy != null) {
            copy.discard();
        }
    }

    @Override
    public void requireUsable() {
        if (copy != null) {
            copy.requireUsable();
        }
    }

    /** The fence has looked at the table all along. */
    @Override
    public void verify(TypedTable table, LogPosition snapshot) {}

    @Override
    public LockstepException replayFailure(LockstepException refusal) {
        return ErrorCode.SOURCE_UNAVAILABLE.error(
                "a partition of " + wanted.name() + " changed during its copy: " + refusal.plainMessage(), refusal);
    }

    @Override
    public void close() {
        if (copy != null) {
            copy.close();
        }
    }
}
