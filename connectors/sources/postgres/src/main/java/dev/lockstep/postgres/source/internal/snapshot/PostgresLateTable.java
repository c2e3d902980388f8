package dev.lockstep.postgres.source.internal.snapshot;

import static java.util.Objects.requireNonNull;

import dev.lockstep.database.internal.ChangedColumns;
import dev.lockstep.database.internal.DatabaseSnapshot;
import dev.lockstep.database.internal.Deadline;
import dev.lockstep.database.internal.LateTable;
import dev.lockstep.database.internal.LogPosition;
import dev.lockstep.database.internal.StopSignal;
import dev.lockstep.database.internal.StoppableTask;
import dev.lockstep.database.internal.TableChange;
import dev.lockstep.database.internal.TableFailures;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.postgres.source.internal.catalog.Partition;
import dev.lockstep.postgres.source.internal.catalog.Publication;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition;
import dev.lockstep.postgres.source.internal.catalog.TableOrigin;
import dev.lockstep.postgres.source.internal.ddl.SilentChanges;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.setup.PostgresServerRequirements;
import dev.lockstep.postgres.source.internal.setup.PostgresTableRequirements;
import dev.lockstep.postgres.source.internal.slot.ReplicationSlot;
import dev.lockstep.postgres.source.internal.stream.ChangeEvent;
import dev.lockstep.postgres.source.internal.stream.RecordDecoder;
import dev.lockstep.spi.internal.source.TypedTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * PostgreSQL's part in a late snapshot. The table is first published, and the transactions that were open at that
 * moment must end. Once the stream has passed them, it reconnects. In minor releases from before May 2025, a server
 * that has decoded such a transaction can go on treating the table as unpublished for as long as the connection lasts.
 */
public final class PostgresLateTable implements LateTable<ChangeEvent> {
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration NOTICEABLE_WAIT = Duration.ofSeconds(1);

    private final PostgresSession session;
    private final String slot;
    private final Consumer<String> notices;
    private final StoppableTask<Published> publishing;
    private final List<ChangedColumns> changedInStream = new ArrayList<>();
    /** The OIDs of the other tables that have changed during the copy. One may be a new partition. */
    private final Set<Long> otherSenders = new HashSet<>();

    private @Nullable RecordDecoder decoder;
    private @Nullable LockstepException mismatch;

    /** A table with its origin. Each transaction that commits after the marker began after the table was published. */
    private record Published(TypedTable table, long marker) {}

    /** @param session the follower's, which only its thread uses */
    public PostgresLateTable(PostgresSession session, String slot, TypedTable wanted, Consumer<String> notices) {
        this.session = session;
        this.slot = slot;
        this.notices = notices;
        publishing = new StoppableTask<>("lockstep-snapshot", stop -> publish(wanted, stop));
    }

    private Published publish(TypedTable wanted, StopSignal stop) {
        try (PostgresSession own = PostgresSession.open(session.address())) {
            requireLogged(own, wanted);
            TableDefinition table = PostgresTableRequirements.check(own, wanted);
            Publication publication = new Publication(own, slot);
            publication.own().ifPresent(members -> members.add(table, stop, notices));
            TableOrigin origin = TableOrigin.capture(wanted, table, publication);
            stop.onRequest(own::abort);
            awaitOpenTransactions(own, wanted, stop);
            return new Published(wanted.withOrigin(origin.text()), ReplicationSlot.emitMarker(own));
        }
    }

    /** The table was logged when its view was activated, so an unlogged one is most likely in a bulk load, and worth a retry. */
    private static void requireLogged(PostgresSession session, TypedTable table) {
        if (!TableDefinition.read(session, table.name())
                .map(TableDefinition::isLogged)
                .orElse(true)) {
            throw ErrorCode.SOURCE_UNAVAILABLE.error(
                    table.name() + " or a partition of it is unlogged, so its changes are not in the log");
        }
    }

    /** It polls, because a lock that waited for the table's writers would hold up all those behind it. */
    private void awaitOpenTransactions(PostgresSession own, TypedTable table, StopSignal stop) {
        String newest = own.queryOne("SELECT pg_current_xact_id()", row -> row.getString(1));
        Deadline slow = Deadline.after(NOTICEABLE_WAIT);
        boolean told = false;
        while (!own.holds("SELECT pg_snapshot_xmin(pg_current_snapshot()) > ?::xid8", newest)) {
            stop.pause(POLL);
            if (!told && slow.hasPassed()) {
                told = true;
                notices.accept("Waiting for the server's open transactions to end, to copy " + table.name() + ".");
            }
        }
    }

    @Override
    public Coverage coverageAt(LogPosition position) {
        Optional<Published> published = publishing.result();
        if (published.isEmpty() || position.isBefore(published.get().marker)) {
            return Coverage.NOT_YET;
        }
        decoder = new RecordDecoder(published.get().table, session, changedInStream::add);
        return Coverage.IN_NEW_STREAM;
    }

    @Override
    public DatabaseSnapshot takeSnapshot(StopSignal stop) {
        TypedTable published = publishing.result().orElseThrow().table;
        return PostgresSnapshot.withReader(session.address(), reader -> {
            stop.onRequest(reader::abort);
            PostgresSnapshot snapshot = PostgresSnapshot.besideStream(
                    reader, List.of(published), PostgresServerRequirements::checkFreeSlot, stop, notices);
            requireLogged(reader, published);
            TypedTable table = snapshot.exported().withOrigin(published, slot);
            if (!TableOrigin.of(table).continues(TableOrigin.of(published))) {
                throw ErrorCode.SOURCE_UNAVAILABLE.error(table.name() + " was altered as the snapshot began");
            }
            return snapshot.of(table);
        });
    }

    @Override
    public void decode(ChangeEvent event, Consumer<TableChange> changes) {
        if (!requireNonNull(decoder).senders().contains(event.table())) {
            otherSenders.add(event.table());
        } else if (mismatch == null) {
            try {
                changes.accept(decoder.decode(event));
            } catch (LockstepException e) {
                if (!TableFailures.isMismatch(e)) {
                    throw e;
                }
                mismatch = e;
            }
        }
    }

    @Override
    public void requireUsable() {
        if (mismatch != null) {
            throw mismatch;
        }
    }

    @Override
    public List<ChangedColumns> verify(TypedTable copied, List<ChangedColumns> changedInCopy, LogPosition snapshot) {
        requireNoPartitionWasMissed(copied);
        Set<String> altered = new HashSet<>(copied.altered());
        changedInCopy.forEach(columns -> altered.addAll(columns.names()));
        requireNoSilentChange(
                new TypedTable(copied.number(), copied.relation(), copied.origin(), altered, copied.omitted()));
        return changedInStream;
    }

    private void requireNoPartitionWasMissed(TypedTable copied) {
        TableOrigin origin = TableOrigin.of(copied);
        if (copied.relation().isPartitioned()
                && Stream.concat(
                                origin.partitions().keySet().stream(),
                                Partition.of(session, origin.table()).stream().map(Partition::oid))
                        .anyMatch(otherSenders::contains)) {
            throw ErrorCode.SOURCE_UNAVAILABLE.error(
                    "a new partition of " + copied.name() + " was written during the snapshot");
        }
    }

    /** DDL that waited for the copy's lock runs right after it, and so before the position at which the rows are stored. */
    private void requireNoSilentChange(TypedTable copied) {
        TableDefinition.read(session, copied.name())
                .flatMap(now -> new SilentChanges(copied, now).cause(new Publication(session, slot)))
                .ifPresent(cause -> {
                    throw ErrorCode.SOURCE_UNAVAILABLE.error(copied.name() + " changed during the snapshot: " + cause);
                });
    }

    @Override
    public void close() {
        publishing.close();
    }
}
