package dev.lockstep.postgres.source.internal.ddl;

import dev.lockstep.database.internal.Deadline;
import dev.lockstep.database.internal.FollowContext;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.postgres.source.internal.catalog.DdlTrigger;
import dev.lockstep.postgres.source.internal.catalog.NameTracer;
import dev.lockstep.postgres.source.internal.catalog.Publication;
import dev.lockstep.postgres.source.internal.catalog.TableLoss;
import dev.lockstep.postgres.source.internal.catalog.TableOrigin;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.postgres.source.internal.server.WalPosition;
import dev.lockstep.postgres.source.internal.slot.ReplicationSlot;
import dev.lockstep.postgres.source.internal.stream.Fence;
import dev.lockstep.postgres.source.internal.stream.LogicalMessage;
import dev.lockstep.postgres.source.internal.stream.ReceivedGroup;
import dev.lockstep.spi.internal.source.ReporterDetails;
import dev.lockstep.spi.internal.source.TypedTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Watches the catalog for DDL, which sends no event. A transaction reaches the store only after a {@link CatalogLook} that saw
 * it, and so saw all DDL before it. If the look shows a change, the tables are {@linkplain TableReview reviewed}.
 *
 * <p>Nothing tells where in the log the DDL lies, only that it is after all that the last look saw. So a table is redefined
 * or held at once, ahead of the stream. With the {@link DdlTrigger}, a repair waits for the message that places the DDL.
 */
public final class CatalogWatch implements Fence {
    private static final Duration IDLE_INTERVAL = Duration.ofMillis(500);
    private static final Duration FIRST_PAUSE = Duration.ofNanos(50_000);
    private static final Duration LONGEST_PAUSE = Duration.ofMillis(20);
    private static final Duration NOTICEABLE_WAIT = Duration.ofSeconds(1);

    private final FollowContext context;
    private final PostgresSession session;
    private final Publication publication;
    private final PartitionWatch partitions;
    private final ChildWatch children;

    private @Nullable Reviewed reviewed;
    private @Nullable VisibleTransactions visible;
    private Deadline idleLook = Deadline.after(Duration.ZERO);
    private Deadline nextPruning = Deadline.after(Duration.ZERO);

    /** By table, a marker by which the trigger's message must have come. Without one, the review is repeated there. */
    private final Map<Integer, Long> deferred = new HashMap<>();

    /** By table, until when the views of its dropped columns wait for others to take the names. */
    private final Map<Integer, Deadline> graces = new HashMap<>();

    /** By table, the message at which it failed in the open transaction. */
    private final Map<Integer, DdlMessage> reached = new HashMap<>();

    /** By table, the LSN of the last such message, which comes again when its transaction is read again. */
    private final Map<Integer, Long> lastMessages = new HashMap<>();

    /** The tables of the last review, the look that watches them, and what it showed then. */
    private record Reviewed(List<TypedTable> tables, CatalogLook look, CatalogLook.Result shown, long trigger) {}

    public CatalogWatch(FollowContext context, PostgresSession session) {
        this.context = context;
        this.session = session;
        this.publication = new Publication(session, ReplicationSlot.nameOf(context));
        this.partitions = new PartitionWatch(context, session, publication);
        this.children = new ChildWatch(context, session, partitions);
        session.execute(CatalogLook.SETTINGS);
    }

    public PartitionWatch partitions() {
        return partitions;
    }

    @Override
    public boolean covers(int xid) {
        return visible != null && visible.sees(xid) && reviewed != null && reviewed.tables.equals(context.followed());
    }

    /** Under synchronous replication, a commit stays invisible for as long as the standby takes to confirm it. */
    @Override
    public void look(ReceivedGroup group) {
        int[] xids = group.xids();
        Duration pause = FIRST_PAUSE;
        Deadline slow = Deadline.after(NOTICEABLE_WAIT);
        boolean isTold = false;
        while (!look().seesAll(xids)) {
            context.writer().flush();
            context.stop().pause(pause);
            pause = Collections.min(List.of(pause.multipliedBy(2), LONGEST_PAUSE));
            if (!isTold && slow.hasPassed()) {
                isTold = true;
                context.notices().accept("Waiting for a commit to become visible. A synchronous standby may be down.");
            }
        }
    }

    @Override
    public void lookIfDue() {
        if (idleLook.hasPassed()) {
            look();
        }
    }

    private VisibleTransactions look() {
        idleLook = Deadline.after(IDLE_INTERVAL);
        if (reviewed != null && reviewed.tables.equals(context.followed())) {
            CatalogLook.Result result = reviewed.look.take(context.stop());
            if (result.stamps().equals(reviewed.shown.stamps())) {
                if (!result.parseTime().equals(reviewed.shown.parseTime())) {
                    checkChildren();
                    reviewed = new Reviewed(context.followed(), reviewed.look, result, reviewed.trigger);
                }
                visible = result.visible();
                return visible;
            }
        }
        return review(Map.of());
    }

    /** @param due the tables whose DDL the stream has reached, by number */
    private VisibleTransactions review(Map<Integer, DdlMessage> due) {
        CatalogReview review = CatalogReview.take(context, session, publication, expiredGraces(), due);
        Set<Integer> announced = announcedBy(review.trigger());
        for (NameTracer.Traced found : review.traced()) {
            if (found.hasMoved() && followed(found.table()).isEmpty()) {
                context.reporter().originChanged(found.table(), found.table().origin());
            }
        }
        apply(review.verdicts());
        context.followed().forEach(table -> children.check(table, announced.contains(table.number())));
        // Only this thread gives the store a table to follow, so it has none that the look leaves out.
        reviewed = new Reviewed(context.followed(), review.look(), review.shown(), review.trigger());
        visible = review.shown().visible();
        return visible;
    }

    /** The tables whose DDL a trigger has announced ever since their last review, by number. */
    private Set<Integer> announcedBy(long trigger) {
        return context.followed().stream()
                .filter(table -> trigger != DdlTrigger.ABSENT
                        && trigger == TableOrigin.of(table).trigger())
                .map(TypedTable::number)
                .collect(Collectors.toSet());
    }

    private void checkChildren() {
        Set<Integer> announced = announcedBy(DdlTrigger.stamp(session));
        context.followed().stream()
                .filter(ChildWatch::mayHaveChildren)
                .toList()
                .forEach(table -> children.check(table, announced.contains(table.number())));
    }

    private Set<Integer> expiredGraces() {
        return graces.entrySet().stream()
                .filter(grace -> grace.getValue().hasPassed())
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    /** Repairs come first, so that no view is planned again while one of its tables is wrong. */
    private void apply(List<TableReview.Verdict> verdicts) {
        Map<Integer, Long> markers = new HashMap<>(deferred);
        deferred.clear();
        Map<Integer, Deadline> running = new HashMap<>(graces);
        graces.clear();
        List<TableReview.InPlace> standing = new ArrayList<>();
        for (TableReview.Verdict verdict : verdicts) {
            if (verdict instanceof TableReview.Repair repair) {
                storeOrigin(repair.table());
                context.reporter().needsRepair(repair.table(), repair.cause());
                nextPruning = Deadline.after(Duration.ZERO);
            } else if (verdict instanceof TableReview.Deferral deferral) {
                int table = deferral.table().number();
                deferred.put(table, markers.computeIfAbsent(table, unused -> ReplicationSlot.emitMarker(session)));
            } else if (verdict instanceof TableReview.InPlace inPlace) {
                standing.add(inPlace);
                if (!inPlace.awaited().isEmpty()) {
                    TypedTable table = inPlace.table();
                    graces.put(table.number(), running.getOrDefault(table.number(), GracePeriod.start(context)));
                    ReporterDetails.of(context.reporter())
                            .awaitColumns(
                                    table,
                                    inPlace.awaited(),
                                    TableReview.dropped(inPlace.awaited()) + " from " + table.name());
                }
            }
        }
        updateInPlace(standing);
    }

    private void updateInPlace(List<TableReview.InPlace> standing) {
        List<TypedTable> redefined = new ArrayList<>();
        for (TableReview.InPlace inPlace : standing) {
            if (inPlace.next().redefinition().isPresent()) {
                redefined.add(inPlace.next());
            } else {
                storeOrigin(inPlace.next());
            }
        }
        if (!redefined.isEmpty()) {
            ReporterDetails.of(context.reporter()).redefine(redefined);
        }
        for (TableReview.InPlace inPlace : standing) {
            if (inPlace.now().isPartitioned()) {
                followed(inPlace.table()).ifPresent(table -> partitions.review(table, inPlace));
            }
        }
    }

    private void storeOrigin(TypedTable table) {
        followed(table)
                .filter(stored -> !stored.origin().equals(table.origin()))
                .ifPresent(stored -> context.reporter().originChanged(stored, table.origin()));
    }

    @Override
    public void message(TypedTable table, LogicalMessage message) {
        if (!message.prefix().equals(DdlTrigger.PREFIX)
                || message.lsn() <= lastMessages.getOrDefault(table.number(), 0L)) {
            return;
        }
        TableOrigin origin = TableOrigin.of(table);
        Optional<DdlMessage> said = DdlMessage.about(table, message)
                .filter(unused -> origin.trigger() != DdlTrigger.ABSENT)
                .filter(ddl -> deferred.containsKey(table.number())
                        || !origin.senders().containsAll(ddl.attached())
                        || !table.stalePartitions().orElse(Set.of()).containsAll(ddl.unlogged()));
        if (said.isPresent()) {
            reached.put(table.number(), said.get());
            throw TableLoss.of(table, "DDL has changed it");
        }
    }

    @Override
    public void reportUpTo(WalPosition position) {
        if (!deferred.isEmpty() && deferred.values().stream().anyMatch(marker -> !position.isBefore(marker))) {
            review(deferred.entrySet().stream()
                    .filter(table -> !position.isBefore(table.getValue()))
                    .collect(Collectors.toMap(Map.Entry::getKey, table -> DdlMessage.NONE)));
        }
        if (!graces.isEmpty() && !expiredGraces().isEmpty()) {
            review(Map.of());
        }
        if (!context.wanted().isEmpty() && nextPruning.hasPassed()) {
            prune(context.wanted());
        }
    }

    @Override
    public boolean isSettled() {
        return deferred.isEmpty() && graces.isEmpty();
    }

    /** The look leaves out the trigger and the dead rows, which matter only at later DDL. So their changes are noticed here. */
    @Override
    public long checkTables() {
        if (reviewed == null || reviewed.trigger != DdlTrigger.stamp(session)) {
            review(Map.of());
        } else {
            look();
            checkChildren();
        }
        return ReplicationSlot.emitMarker(session);
    }

    /**
     * Handles a table that failed in a transaction, so that the transaction gets further when it is read again. A change that
     * does not fit, and that the catalog does not explain, has the table repaired.
     */
    public void settle(TypedTable failed, LockstepException failure, String transaction) {
        DdlMessage message = reached.remove(failed.number());
        if (message != null) {
            lastMessages.put(failed.number(), message.lsn());
            review(Map.of(failed.number(), message));
            return;
        }
        Optional<TypedTable> table = followed(failed);
        if (table.isEmpty() || partitions.settle(table.get(), failure)) {
            return;
        }
        review(Map.of(failed.number(), DdlMessage.NONE));
        if (followed(failed).equals(table)) {
            context.reporter()
                    .needsRepair(
                            table.get(),
                            "transaction " + transaction + " does not fit the stored table: " + failure.plainMessage());
        }
    }

    /** Takes out of Lockstep's own publication each table that is neither followed nor wanted. */
    public void prune(List<TypedTable> wanted) {
        nextPruning = Deadline.after(IDLE_INTERVAL);
        publication.own().ifPresent(own -> new PublicationPruner(context, session, own).prune(wanted));
    }

    private Optional<TypedTable> followed(TypedTable table) {
        return context.followed().stream()
                .filter(now -> now.number() == table.number())
                .findFirst();
    }
}
