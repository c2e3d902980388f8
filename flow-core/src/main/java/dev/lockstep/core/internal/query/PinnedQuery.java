package dev.lockstep.core.internal.query;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.query.QueryBudget;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.row.KeySpans;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.plan.internal.ClockRelation;
import dev.lockstep.revisions.internal.PublishedView;
import dev.lockstep.revisions.internal.RevisionStore;
import dev.lockstep.revisions.internal.ViewDescriptor;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A query with the one version at which it reads everything. It can run for as long as its snapshot is open. */
public final class PinnedQuery {
    private final PlannedQuery query;
    private final RevisionStore revisions;
    private final Map<RelationName, QueryInput> inputs = new LinkedHashMap<>();
    private final long version;

    /** The query must have been planned against the snapshot's catalog. */
    public PinnedQuery(PlannedQuery query, StoreSnapshot snapshot, VersionChoice when) {
        query.requireNoCaveats(snapshot);
        this.revisions = new RevisionStore(snapshot.folder());
        // Read before the views' heads, so that one which is in step has reached it.
        long stored = when.time().isPresent() ? snapshot.version() : 0;
        for (QueryCatalog.Item item : query.named()) {
            inputs.put(
                    item.relation().name(),
                    item instanceof QueryCatalog.Table table
                            ? new TableInput(table.stored(), query.query().columnsRead(item.relation()), snapshot)
                            : new PublishedInput(((QueryCatalog.View) item).stored(), revisions));
        }

        long newest =
                inputs.values().stream().mapToLong(QueryInput::newest).min().orElseGet(snapshot::version);
        version = when.version()
                .orElseGet(
                        () -> when.time().map(time -> versionAsOf(time, newest)).orElse(newest));

        inputs.values().forEach(input -> input.require(version, when.version().isPresent()));
        if (version > newest || version < Math.min(1, newest)) {
            throw ErrorCode.VERSION_UNKNOWN
                    .error("the store has no version " + version)
                    .with(Fact.LIMIT, newest);
        } else if (version == newest
                && stored > newest
                && when.time()
                        .filter(time -> hadCome(revisions.commit(newest + 1), time))
                        .isPresent()) {
            throw ErrorCode.VERSION_UNKNOWN
                    .error("a view that the query reads has not reached the version of that time")
                    .with(Fact.LIMIT, newest);
        } else if (query.query().readsClock()) {
            requireCommit();
        }
        this.query = query.asOf(version);
    }

    private void requireCommit() {
        if (version == 0) {
            throw ErrorCode.VIEW_NOT_READY.error("now() is the time of a version, and the store has none yet");
        } else if (version < revisions.oldestIndexedVersion()) {
            throw ErrorCode.VERSION_GONE
                    .error("the store no longer knows the time of version " + version)
                    .with(Fact.OLDEST, revisions.oldestIndexedVersion());
        }
    }

    private static boolean hadCome(Commit commit, Instant time) {
        return !PublishedView.timeOf(commit).isAfter(time);
    }

    static Optional<Long> lastVersionAt(Instant time, RevisionStore revisions) {
        long oldest = Math.max(1, revisions.oldestIndexedVersion());
        long newest = revisions.indexedVersion();
        return oldest > newest
                ? Optional.empty()
                : revisions.lastVersionWhere(oldest, newest, commit -> hadCome(commit, time)).stream()
                        .boxed()
                        .findAny();
    }

    private long versionAsOf(Instant time, long newest) {
        long oldest = inputs.values().stream()
                .mapToLong(QueryInput::oldest)
                .reduce(Math.max(1, revisions.oldestIndexedVersion()), Math::max);
        return oldest > newest
                ? newest
                : revisions
                        .lastVersionWhere(oldest, newest, commit -> hadCome(commit, time))
                        .orElseThrow(() -> ErrorCode.VERSION_GONE
                                .error("the oldest version that the query can read is later than that")
                                .with(Fact.OLDEST, oldest));
    }

    public PlannedQuery planned() {
        return query;
    }

    public long version() {
        return version;
    }

    /** The views that it names. */
    public List<ViewDescriptor> views() {
        return inputs.values().stream()
                .filter(PublishedInput.class::isInstance)
                .map(input -> ((PublishedInput) input).descriptor())
                .toList();
    }

    /** The name of a paused view that has no later version. */
    public Optional<String> heldBackBy() {
        return inputs.entrySet().stream()
                .filter(input -> input.getValue().isPausedAt(version))
                .map(input -> input.getKey().name())
                .findFirst();
    }

    /**
     * Computes the whole result, which then no longer needs the snapshot.
     *
     * @param scratch a folder in which it makes one of its own
     * @param check is run now and then, and throws to call the query off
     */
    public ComputedRows run(QueryBudget budget, Path scratch, Runnable check) {
        return ComputedRows.compute(this, budget, scratch, check);
    }

    Changes rows(Relation relation, KeySpans keys, Path scratch) {
        if (relation.equals(ClockRelation.RELATION)) {
            return new ArrayDeque<>(List.of(
                    Change.of(ClockRelation.rowAt(revisions.commit(version).now()), 1)))::poll;
        }
        return requireNonNull(inputs.get(relation.name())).rows(version, keys, scratch);
    }
}
