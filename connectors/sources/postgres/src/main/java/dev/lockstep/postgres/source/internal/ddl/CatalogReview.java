package dev.lockstep.postgres.source.internal.ddl;

import dev.lockstep.database.internal.Deadline;
import dev.lockstep.database.internal.FollowContext;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.postgres.source.internal.catalog.DdlTrigger;
import dev.lockstep.postgres.source.internal.catalog.NameTracer;
import dev.lockstep.postgres.source.internal.catalog.Publication;
import dev.lockstep.postgres.source.internal.catalog.TableDefinition;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.spi.internal.source.TypedTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * All that one snapshot of the catalog means for the store's tables.
 *
 * @param verdicts one for each followed table
 * @param traced the followed tables and those that wait for a repair, since the history of a name does not outlast a long copy
 * @param shown what the look that watches them shows in that snapshot
 * @param trigger see {@link DdlTrigger#stamp}
 */
record CatalogReview(
        List<TableReview.Verdict> verdicts,
        List<NameTracer.Traced> traced,
        CatalogLook look,
        CatalogLook.Result shown,
        long trigger) {
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(1);
    private static final Duration POLL = Duration.ofMillis(50);

    /**
     * DDL that is under way can put a name in doubt, so a new doubt must outlast a short wait.
     *
     * @param expired see {@link TableReview}
     * @param due the tables whose DDL the stream has reached, by number
     */
    static CatalogReview take(
            FollowContext context,
            PostgresSession session,
            Publication publication,
            Set<Integer> expired,
            Map<Integer, DdlMessage> due) {
        Deadline patience = Deadline.after(LONGEST_WAIT);
        while (true) {
            CatalogReview review;
            try (OneSnapshot unused = new OneSnapshot(session)) {
                publication.requireWhole();
                review = read(
                        context,
                        new TableReview(context.store(), session, publication, DdlTrigger.stamp(session), expired),
                        due);
            }
            if (review.traced.stream().noneMatch(NameTracer.Traced::hasNewDoubt) || patience.hasPassed()) {
                return review;
            }
            context.stop().pause(POLL);
        }
    }

    private static CatalogReview read(FollowContext context, TableReview review, Map<Integer, DdlMessage> due) {
        NameTracer tracer = new NameTracer(review.session());
        Map<Integer, NameTracer.Traced> traced = new LinkedHashMap<>();
        List<TableReview.Verdict> verdicts = new ArrayList<>();
        for (TypedTable table : context.followed()) {
            NameTracer.Traced found = tracer.trace(table, context.store().namesInUse(table));
            traced.put(table.number(), found);
            verdicts.add(review.of(found.table(), found.now(), Optional.ofNullable(due.get(table.number()))));
        }
        for (TypedTable table : context.wanted()) {
            if (!table.origin().isEmpty() && !traced.containsKey(table.number())) {
                traced.put(table.number(), tracer.trace(table, context.store().namesInUse(table)));
            }
        }
        CatalogLook look = lookAt(traced.values(), review);
        return new CatalogReview(
                verdicts, List.copyOf(traced.values()), look, look.take(context.stop()), review.trigger());
    }

    private static CatalogLook lookAt(Collection<NameTracer.Traced> tables, TableReview review) {
        List<TableDefinition> definitions = new ArrayList<>();
        Set<RelationName> otherNames = new LinkedHashSet<>();
        Set<Long> detached = new HashSet<>();
        for (NameTracer.Traced traced : tables) {
            Optional<RelationName> present = traced.now().map(TableDefinition::name);
            Stream.concat(review.store().namesInUse(traced.table()).stream(), traced.lastName().stream())
                    .filter(name -> !present.equals(Optional.of(name)))
                    .forEach(otherNames::add);
            traced.now().ifPresent(now -> {
                definitions.add(now);
                detached.addAll(ChildWatch.detachedFrom(traced.table(), now));
            });
        }
        return new CatalogLook(review.session(), review.publication(), definitions, otherNames, detached);
    }

    /** Makes a session's queries see the same catalog. */
    private record OneSnapshot(PostgresSession session) implements AutoCloseable {
        OneSnapshot {
            session.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
        }

        @Override
        public void close() {
            session.execute("COMMIT");
        }
    }
}
