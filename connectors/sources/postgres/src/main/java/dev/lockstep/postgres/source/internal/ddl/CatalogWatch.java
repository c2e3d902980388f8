package dev.lockstep.postgres.source.internal.ddl;

import dev.lockstep.database.internal.ChangedColumns;
import dev.lockstep.database.internal.FollowContext;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.postgres.source.internal.catalog.DataFile;
import dev.lockstep.postgres.source.internal.catalog.OwnPublication;
import dev.lockstep.postgres.source.internal.catalog.Publication;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition;
import dev.lockstep.postgres.source.internal.catalog.TableLoss;
import dev.lockstep.postgres.source.internal.catalog.TableOrigin;
import dev.lockstep.postgres.source.internal.row.ColumnMapping;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.server.WalPosition;
import dev.lockstep.postgres.source.internal.setup.PostgresTableRequirements;
import dev.lockstep.postgres.source.internal.slot.ReplicationSlot;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Checks the catalog for DDL, which sends no event. The catalog is ahead of the stream, and nothing tells where in the
 * log a DDL statement lies.
 *
 * <p>So if a table's rows may have changed, it is reported for repair at the end of the open transaction. Any other
 * finding leaves the backlog valid, and is deferred until the stream has passed a marker that was emitted after the
 * check.
 */
public final class CatalogWatch {
    private final FollowContext context;
    private final PostgresSession session;
    private final Publication publication;
    private final PartitionWatch partitions;
    private final Truncations truncations;

    /** The reports to make at the end of the open transaction. */
    private final Queue<TableReport> urgent = new ArrayDeque<>();

    private final Queue<DeferredReports> waiting = new ArrayDeque<>();

    private record DeferredReports(long marker, List<TableReport> reports) {}

    /** A report that waits to be made. It is dropped if the table has had another snapshot since the check. */
    private record TableReport(TypedTable table, Consumer<TypedTable> report, Runnable afterwards) {
        TableReport(TypedTable table, Consumer<TypedTable> report) {
            this(table, report, () -> {});
        }
    }

    public CatalogWatch(FollowContext context, PostgresSession session, Truncations truncations) {
        this.context = context;
        this.session = session;
        this.truncations = truncations;
        this.publication = new Publication(session, ReplicationSlot.nameOf(context));
        this.partitions = new PartitionWatch(context, session, publication);
    }

    public PartitionWatch partitions() {
        return partitions;
    }

    /** Checks every followed table, and gives the LSN of the marker that it emits afterwards. */
    public long checkTables() {
        publication.requireWhole();
        List<TableReport> later = new ArrayList<>();
        for (TypedTable table : context.followed()) {
            TableDefinition.read(session, table.name())
                    .ifPresentOrElse(
                            now -> examine(table, now, later), () -> later.add(loss(table, TableLoss.gone(table))));
        }
        long marker = ReplicationSlot.emitMarker(session);
        if (!later.isEmpty()) {
            waiting.add(new DeferredReports(marker, later));
        }
        return marker;
    }

    private void examine(TypedTable table, TableDefinition now, List<TableReport> later) {
        SilentChanges changes = new SilentChanges(table, now);
        Optional<TableReport> halt = changes.cause(publication)
                .map(cause ->
                        new TableReport(table, unused -> context.reporter().needsRepair(table, cause)))
                .or(() -> gapInStream(table, now).map(reason -> loss(table, TableLoss.of(table, reason))));
        if (halt.isPresent()) {
            urgent.add(halt.get());
            return;
        }
        if (changes.hasUnexplainedFile(truncations)) {
            later.add(new TableReport(table, followed -> repairUnlessTruncated(followed, now)));
        } else {
            long publicationStamp = TableOrigin.of(table).publicationStamp() == TableOrigin.UNKNOWN
                    ? publication.stampOf(now)
                    : TableOrigin.of(table).publicationStamp();
            urgent.add(new TableReport(
                    table,
                    followed -> note(
                            followed, TableOrigin.of(followed).updatedTo(now).stamped(publicationStamp))));
        }
        examineColumns(table, now).ifPresent(later::add);
        partitions
                .compare(table, now)
                .ifPresent(step -> later.add(new TableReport(table, step, () -> partitions.forget(table.number()))));
    }

    /** Why the stream has stopped carrying all of a table's rows, which no snapshot would mend. */
    private Optional<String> gapInStream(TypedTable table, TableDefinition now) {
        if (publication.membershipOf(now) == 0) {
            return Optional.of("it was taken out of the publication " + publication.name());
        }
        return Optional.of("an inheritance parent shows its children's rows, which its stream lacks")
                .filter(unused -> !table.relation().isPartitioned()
                        && session.holds(
                                "SELECT EXISTS (SELECT FROM pg_inherits WHERE inhparent = ?::oid)", now.oid()));
    }

    /** Skips a file that is newer than the check, since its TRUNCATE may not have been streamed yet. */
    private void repairUnlessTruncated(TypedTable table, TableDefinition atCheck) {
        Map<Long, DataFile> present = DataFile.of(session, atCheck.files().keySet());
        if (new SilentChanges(table, atCheck).hasUnexplainedFile(truncations, present)) {
            context.reporter().needsRepair(table, SilentChanges.REWRITTEN);
        }
    }

    private void note(TypedTable table, TableOrigin origin) {
        if (!origin.equals(TableOrigin.of(table))) {
            context.reporter().originChanged(table, origin.text());
        }
    }

    /** Makes the reports that are due at a position. Call it between transactions. */
    public void reportUpTo(WalPosition position) {
        while (!urgent.isEmpty()) {
            report(urgent.remove());
        }
        noteFiles(truncations.takeRecent());
        while (!waiting.isEmpty() && !position.isBefore(waiting.element().marker)) {
            waiting.remove().reports.forEach(this::report);
        }
    }

    private void report(TableReport pending) {
        stillFollowed(pending.table).ifPresent(pending.report);
        pending.afterwards.run();
    }

    /**
     * Stores the new files of truncated tables at once. A later run would not see the TRUNCATE that explains them.
     */
    private void noteFiles(Set<Long> truncated) {
        if (truncated.isEmpty()) {
            return;
        }
        for (TypedTable table : context.followed()) {
            if (!Collections.disjoint(TableOrigin.of(table).senders(), truncated)) {
                TableDefinition.read(session, table.name())
                        .filter(now -> causeOfRepair(table, now).isEmpty())
                        .ifPresent(now -> note(table, TableOrigin.of(table).updatedTo(now)));
            }
        }
    }

    private Optional<String> causeOfRepair(TypedTable table, TableDefinition now) {
        SilentChanges changes = new SilentChanges(table, now);
        return changes.cause(publication)
                .or(() ->
                        Optional.of(SilentChanges.REWRITTEN).filter(unused -> changes.hasUnexplainedFile(truncations)));
    }

    /**
     * Handles a change that does not fit its table, so that its transaction gets further when it is read again. If the
     * catalog shows DDL that explains it, the table is repaired or its columns are reported. Otherwise the table is
     * lost.
     */
    public void settle(TypedTable mismatched, LockstepException failure, String transaction) {
        stillFollowed(mismatched).ifPresent(table -> {
            Optional<TableDefinition> now = TableDefinition.read(session, table.name());
            Optional<String> cause = now.flatMap(found -> causeOfRepair(table, found));
            if (cause.isPresent()) {
                context.reporter().needsRepair(table, cause.get());
            } else if (failure.code() == ErrorCode.SCHEMA_CHANGED) {
                context.reporter().lost(table, failure.with(Fact.TRANSACTION, transaction));
            } else if (now.isEmpty()) {
                context.reporter().lost(table, TableLoss.gone(table));
            } else if (table.relation().isPartitioned()) {
                context.reporter()
                        .needsRepair(table, "a partition came or went with rows in it: " + failure.plainMessage());
            } else {
                report(examineColumns(table, now.get())
                        .orElseGet(() -> loss(table, contradiction(table, now.get(), failure, transaction))));
            }
        });
    }

    private static LockstepException contradiction(
            TypedTable table, TableDefinition now, LockstepException cause, String transaction) {
        String reason = "transaction " + transaction + " contradicts the stored rows: " + cause.plainMessage();
        return now.relation().schema().equals(table.relation().schema())
                ? ErrorCode.SOURCE_DIFFERS
                        .error(reason, cause)
                        .with(Fact.TABLE, table.name())
                        .with(Fact.KEY, cause.facts().get(Fact.KEY))
                : TableLoss.of(table, reason, now.describe()).with(Fact.TRANSACTION, transaction);
    }

    /** Takes out of the publication each table that is neither followed nor wanted. What is locked stays for now. */
    public void prune(List<TypedTable> wanted) {
        publication.own().ifPresent(own -> prune(own, wanted));
    }

    private void prune(OwnPublication own, List<TypedTable> wanted) {
        Set<Long> unneeded = new LinkedHashSet<>(own.tables());
        for (TypedTable table : context.followed()) {
            TableOrigin origin = TableOrigin.of(table);
            boolean isListedWhole = unneeded.contains(origin.table())
                    && table.relation().schema().key().isPresent();
            unneeded.removeAll(isListedWhole ? Set.of(origin.table()) : origin.senders());
        }
        wanted.forEach(table -> TableDefinition.read(session, table.name())
                .ifPresent(
                        now -> unneeded.removeAll(OwnPublication.entriesFor(now).keySet())));
        if (!unneeded.isEmpty()) {
            // No crash may bring back a view of a table that has stopped sending.
            context.writer().flush();
            unneeded.forEach(own::tryToDrop);
        }
    }

    private Optional<TableReport> examineColumns(TypedTable table, TableDefinition now) {
        try {
            return Optional.of(newlyChanged(table, now))
                    .filter(alteration -> !alteration.names().isEmpty())
                    .map(alteration ->
                            new TableReport(table, unused -> alteration.reportTo(context.reporter(), table)));
        } catch (LockstepException e) {
            if (e.code() != ErrorCode.SCHEMA_CHANGED) {
                throw e;
            }
            return Optional.of(loss(table, e));
        }
    }

    private TableReport loss(TypedTable table, LockstepException cause) {
        return new TableReport(table, unused -> context.reporter().lost(table, cause));
    }

    /** Throws SCHEMA_CHANGED for a table that cannot be followed. */
    private ChangedColumns newlyChanged(TypedTable table, TableDefinition now) {
        ColumnMapping mapping = ColumnMapping.inCatalog(table, now);
        List<String> key = table.relation().schema().key().orElse(List.of()).stream()
                .map(column ->
                        now.streamedColumns().get(mapping.places().get(column)).name())
                .toList();
        PostgresTableRequirements.findings(session, now, Set.copyOf(key)).stream()
                .findFirst()
                .ifPresent(refusal -> {
                    throw TableLoss.of(table, refusal.problem(), now.describe());
                });
        Set<String> changed = new LinkedHashSet<>(mapping.changed());
        changed.removeAll(table.altered());
        return new ChangedColumns(changed, now.describe());
    }

    /** The table as it is now, unless it was given up or has had another snapshot. */
    private Optional<TypedTable> stillFollowed(TypedTable table) {
        return context.followed().stream()
                .filter(now -> now.number() == table.number()
                        && TableOrigin.of(now).isOfSameSnapshot(TableOrigin.of(table))
                        && now.relation().equals(table.relation()))
                .findFirst();
    }
}
