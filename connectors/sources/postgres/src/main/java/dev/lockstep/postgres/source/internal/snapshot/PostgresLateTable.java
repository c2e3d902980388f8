package dev.lockstep.postgres.source.internal.snapshot;

import static java.util.Objects.requireNonNull;

import dev.lockstep.database.internal.DatabaseSnapshot;
import dev.lockstep.database.internal.Deadline;
import dev.lockstep.database.internal.FollowContext;
import dev.lockstep.database.internal.LateTable;
import dev.lockstep.database.internal.LogPosition;
import dev.lockstep.database.internal.StopSignal;
import dev.lockstep.database.internal.StoppableTask;
import dev.lockstep.database.internal.TableChange;
import dev.lockstep.database.internal.TableFailures;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Finding;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.postgres.source.internal.catalog.DeadCatalogRows;
import dev.lockstep.postgres.source.internal.catalog.DefinitionChange;
import dev.lockstep.postgres.source.internal.catalog.Partition;
import dev.lockstep.postgres.source.internal.catalog.Publication;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition;
import dev.lockstep.postgres.source.internal.catalog.TableLoss;
import dev.lockstep.postgres.source.internal.catalog.TableOrigin;
import dev.lockstep.postgres.source.internal.ddl.GracePeriod;
import dev.lockstep.postgres.source.internal.ddl.SilentChanges;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.setup.PostgresServerRequirements;
import dev.lockstep.postgres.source.internal.setup.PostgresTableRequirements;
import dev.lockstep.postgres.source.internal.slot.ReplicationSlot;
import dev.lockstep.postgres.source.internal.stream.ChangeEvent;
import dev.lockstep.postgres.source.internal.stream.RecordDecoder;
import dev.lockstep.spi.internal.source.TypedTable;
import java.time.Duration;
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

    private final FollowContext context;
    private final PostgresSession session;
    private final String slot;
    private final TypedTable wanted;
    private final Set<RelationName> names;
    private final Consumer<String> notices;
    private final StoppableTask<Published> publishing;
    /** The OIDs of the other tables that have changed during the copy. One may be a new partition. */
    private final Set<Long> otherSenders = new HashSet<>();

    private @Nullable RecordDecoder decoder;
    private @Nullable LockstepException mismatch;

    /** A table as it was when it was published. Each transaction that commits after the marker began after that. */
    private record Published(TypedTable table, long marker) {}

    /** @param session the follower's, which only its thread uses */
    public PostgresLateTable(
            FollowContext context, PostgresSession session, TypedTable wanted, Consumer<String> notices) {
        this.context = context;
        this.session = session;
        this.slot = ReplicationSlot.nameOf(context);
        this.wanted = wanted;
        this.names = context.store().namesInUse(wanted);
        this.notices = notices;
        publishing = new StoppableTask<>("lockstep-snapshot", this::publish);
    }

    private Published publish(StopSignal stop) {
        try (PostgresSession own = PostgresSession.open(session.address())) {
            TableDefinition table = awaitDefinition(own, stop);
            requireCopyable(own, table);
            Publication publication = new Publication(own, slot);
            publication.own().ifPresent(members -> members.add(table, stop, notices));
            TypedTable present =
                    isPartial() ? wanted : new DefinitionChange(wanted, table).forSnapshot(own, publication);
            stop.onRequest(own::abort);
            awaitOpenTransactions(own, stop);
            return new Published(present, ReplicationSlot.emitMarker(own));
        }
    }

    /** A table some of whose partitions are copied stays followed, so the fence keeps its definition current. */
    private boolean isPartial() {
        return wanted.stalePartitions().isPresent();
    }

    /** Gives a table that is in repair some time to have all that its views read again. */
    private TableDefinition awaitDefinition(PostgresSession own, StopSignal stop) {
        Deadline grace = GracePeriod.start(context);
        while (true) {
            Optional<TableDefinition> table = TableDefinition.find(own, wanted, names);
            boolean isWhole = table.filter(now -> new DefinitionChange(wanted, now)
                            .gone()
                            .noneMatch(column -> context.store().isRead(wanted, column.name())))
                    .isPresent();
            if (isWhole || wanted.origin().isEmpty() || grace.hasPassed()) {
                return table.orElseThrow(() -> TableLoss.gone(wanted));
            }
            stop.pause(POLL);
        }
    }

    /** A bulk load or a change of key takes as long as it takes, so the snapshot is tried again rather than refused. */
    private void requireCopyable(PostgresSession reader, TableDefinition table) {
        Finding.requireNoneBlocks(PostgresTableRequirements.ofKind(reader, table));
        if (!table.isLogged()) {
            throw ErrorCode.SOURCE_UNAVAILABLE.error(
                    wanted.name() + " or a partition of it is unlogged, so its changes are not in the log");
        }
        if (!table.identifiesRows() && !wanted.origin().isEmpty()) {
            throw ErrorCode.SOURCE_UNAVAILABLE.error(wanted.name()
                    + " or a partition of it has no key by which the log could name a row, nor REPLICA IDENTITY FULL");
        }
        Finding.requireNoneBlocks(PostgresTableRequirements.ofSnapshot(reader, table));
    }

    /** It polls, because a lock that waited for the table's writers would hold up all those behind it. */
    private void awaitOpenTransactions(PostgresSession own, StopSignal stop) {
        String newest = own.queryOne("SELECT pg_current_xact_id()", row -> row.getString(1));
        Deadline slow = Deadline.after(NOTICEABLE_WAIT);
        boolean told = false;
        while (!own.holds("SELECT pg_snapshot_xmin(pg_current_snapshot()) > ?::xid8", newest)) {
            stop.pause(POLL);
            if (!told && slow.hasPassed()) {
                told = true;
                notices.accept("Waiting for the server's open transactions to end, to copy " + wanted.name() + ".");
            }
        }
    }

    @Override
    public Coverage coverageAt(LogPosition position) {
        Optional<Published> published = publishing.result();
        if (published.isEmpty() || position.isBefore(published.get().marker)) {
            return Coverage.NOT_YET;
        }
        decoder = new RecordDecoder(published.get().table, session);
        return Coverage.IN_NEW_STREAM;
    }

    @Override
    public DatabaseSnapshot takeSnapshot(StopSignal stop) {
        TypedTable published = publishing.result().orElseThrow().table;
        return PostgresSnapshot.withReader(session.address(), reader -> {
            stop.onRequest(reader::abort);
            PostgresSnapshot snapshot = PostgresSnapshot.besideStream(
                    reader, List.of(published), PostgresServerRequirements::checkFreeSlot, stop, notices);
            TableDefinition now =
                    TableDefinition.find(reader, published, names).orElseThrow(() -> changed("it was dropped"));
            requireCopyable(reader, now);
            TypedTable table = isPartial() ? wanted : snapshot.exported().withOrigin(wanted, now, slot);
            if (!table.relation().equals(published.relation())
                    || !TableOrigin.of(table).continues(TableOrigin.of(published))) {
                throw changed("it was altered");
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
            throw changed(mismatch.plainMessage());
        }
    }

    @Override
    public void verify(TypedTable copied, LogPosition snapshot) {
        requireNoPartitionWasMissed(copied);
        // DDL that waited for the copy's lock runs right after it, and so before the position at which the rows are
        // stored.
        TableDefinition now = TableDefinition.find(session, copied, names).orElseThrow(() -> changed("it was dropped"));
        new SilentChanges(session, copied, now, new Publication(session, slot))
                .anyCause()
                .or(new DefinitionChange(copied, now)::difference)
                .or(() -> Optional.of("another table was attached to it and removed again")
                        .filter(unused -> new DeadCatalogRows(session)
                                .compareChildrenWith(TableOrigin.of(copied), context.stop())
                                .isLoss()))
                .ifPresent(cause -> {
                    throw changed(cause);
                });
    }

    @Override
    public LockstepException replayFailure(LockstepException refusal) {
        return TableFailures.isMismatch(refusal) ? changed(refusal.plainMessage()) : refusal;
    }

    /** The next attempt copies the table as it is by then. */
    private LockstepException changed(String how) {
        return ErrorCode.SOURCE_UNAVAILABLE.error(wanted.name() + " changed during its snapshot: " + how);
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

    @Override
    public void close() {
        publishing.close();
    }
}
