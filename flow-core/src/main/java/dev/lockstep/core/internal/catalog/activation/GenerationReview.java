package dev.lockstep.core.internal.catalog.activation;

import dev.lockstep.core.internal.catalog.Generation;
import dev.lockstep.core.internal.catalog.InputBinding;
import dev.lockstep.core.internal.catalog.Replanning;
import dev.lockstep.core.internal.catalog.ScheduledFailure;
import dev.lockstep.core.internal.catalog.StoreCatalog;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.catalog.ViewInputs;
import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.plan.internal.Query;
import dev.lockstep.plan.internal.function.FunctionRegistry;
import dev.lockstep.sql.internal.ViewStatement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Plans a store's views again in their sources' present locales, and with the users' functions that are installed now. A view
 * whose rows could now differ gets a repair, and so do those that read it. That happens to a view which an earlier release
 * computed in UTC and by code point, when a collation has changed at the source or on this machine, and when a function has
 * another version. A view's time zone, once known, stays.
 */
final class GenerationReview {
    private final SourceLocales locales;
    private final ActivationContext store;
    private final Set<UUID> affected = new HashSet<>();
    private final List<StoredView> toRestart = new ArrayList<>();
    private StoreCatalog catalog;

    GenerationReview(StoreCatalog catalog, SourceLocales locales, ActivationContext store) {
        this.catalog = catalog;
        this.locales = locales;
        this.store = store;
    }

    /**
     * @param restated by view, the statement that a flow now gives with other settings, such as {@code SET timezone}
     * @param isExempt whether a view keeps its plan
     */
    StoreCatalog run(Map<UUID, ViewStatement> restated, Predicate<StoredView> isExempt) {
        for (StoredView view : catalog.liveViews()) {
            if (view.ending().isEmpty() && !store.hasFailed(view.identity())) {
                boolean mayDiffer = locales.hasLiveSource()
                        || !locales.learned().equals(catalog.locales())
                        || restated.containsKey(view.identity())
                        || !view.localeUse().signature().isEmpty()
                        || mayHaveOtherInputs(view);
                Generation next = view.generation();
                if (!isExempt.test(view)) {
                    next = withInstalledFunctions(
                            mayDiffer ? replan(view, restated.getOrDefault(view.identity(), view.statement())) : next);
                }
                review(view, next);
            }
        }
        return catalog;
    }

    /** The views that must start again, since they have shown nothing that a repair could mend. */
    List<StoredView> toRestart() {
        return toRestart;
    }

    static boolean hasSameSettings(StoredView view, ViewStatement statement) {
        ViewStatement stored = view.statement();
        return stored.timeZone().equals(statement.timeZone())
                && stored.accepts(Caveat.Hazard.LOOSE_TEXT) == statement.accepts(Caveat.Hazard.LOOSE_TEXT);
    }

    /**
     * Whether a view would give other rows under a statement with other SET statements. It is false for a view that
     * cannot be computed now. It is also false for a view that has never been planned in a locale, so that its flow can
     * choose between the old answers and the source's.
     */
    boolean changesRows(StoredView view, ViewStatement restated) {
        if (!view.isLive() || !view.generation().isLocalized() || hasSameSettings(view, restated)) {
            return false;
        }
        Generation kept = replan(view, view.statement());
        Generation next = replan(view, restated);
        return kept.refusal().isEmpty()
                && (next.refusal().isPresent()
                        || !next.use().signature().equals(kept.use().signature()));
    }

    /** The view's newest generation, as a statement would make it today. */
    private Generation replan(StoredView view, ViewStatement statement) {
        Generation current = view.generation();
        boolean refreshes = mayHaveOtherInputs(view) && view.descriptor().hasBasis();
        ViewInputs inputs = refreshes ? view.inputs().presentIn(catalog) : view.inputs();
        try {
            SourceLocales.Planned<Query> planned = locales.plan(
                    locale -> inputs.plan(statement, locale, FunctionRegistry.declaredOnly(current.functions())),
                    Function.identity(),
                    originsFor(view),
                    current.locale().zone());
            return current.reading(refreshes ? inputs.readBy(planned.plan()).placedIn(catalog) : inputs)
                    .planned(statement.sql(), planned.locale(), planned.plan().locale());
        } catch (LockstepException e) {
            if (e.code().errorClass() != ErrorClass.REFUSED || e.code() == ErrorCode.SOURCE_LOGIN_REFUSED) {
                throw e;
            }
            return current.refused(e.with(Fact.VIEW, view.name()));
        }
    }

    /**
     * A parent's key can change with its locale, because a cast between local and absolute time is one-to-one only in UTC. And
     * a view that could not be planned has not followed its tables' changes.
     */
    private boolean mayHaveOtherInputs(StoredView view) {
        return view.generation().refusal().isPresent()
                || view.parents().stream().anyMatch(affected::contains);
    }

    /** A view keeps its functions while one is absent or has another shape, and then stands still. */
    private Generation withInstalledFunctions(Generation generation) {
        return store.functions()
                .presentVersionsOf(generation.functions())
                .map(generation::calling)
                .orElse(generation);
    }

    private void review(StoredView view, Generation next) {
        Optional<String> cause = causeOfChange(view.generation(), next)
                .or(() -> view.parentsByName().entrySet().stream()
                        .filter(parent -> affected.contains(parent.getValue()))
                        .map(parent -> "the view " + parent.getKey() + ", which it reads, is repaired")
                        .findFirst());
        if (cause.isEmpty()) {
            catalog = catalog.with(view.with(next));
            return;
        }
        affected.add(view.identity());
        Optional<LockstepException> refusal = next.refusal()
                .or(() -> view.parents().stream()
                        .flatMap(parent -> catalog.find(parent).flatMap(catalog::refusalBeneath).stream())
                        .findFirst());
        if (store.hasRevision(view.identity())) {
            Schema schema = next.refusal().isPresent() || next.equals(view.generation())
                    ? view.descriptor().schema()
                    : view.queryOf(next).schema();
            catalog = Replanning.open(catalog, view, store.seenVersion(view.identity()) + 1, cause.get(), next, schema);
        } else if (refusal.isPresent()) {
            catalog = catalog.with(view.endingAt(ScheduledFailure.AT_ONCE, refusal.get()));
        } else {
            toRestart.add(view.with(next));
        }
    }

    private static Optional<String> causeOfChange(Generation before, Generation after) {
        if (after.refusal().isPresent()) {
            return Optional.of(after.refusal().get().plainMessage());
        } else if (!before.functions().equals(after.functions())) {
            return Optional.of(IntStream.range(0, after.functions().size())
                    .filter(i ->
                            !before.functions().get(i).equals(after.functions().get(i)))
                    .mapToObj(
                            i -> "the Java function " + after.functions().get(i).name() + " has changed from version "
                                    + before.functions().get(i).version() + " to "
                                    + after.functions().get(i).version())
                    .collect(Collectors.joining(", and ")));
        } else if (before.refusal().isEmpty()
                && before.use().signature().equals(after.use().signature())) {
            return Optional.empty();
        }
        String change = before.use().signature().isEmpty()
                ? "it was computed without the source's locale"
                : "its locale has changed at the source or on this machine";
        return Optional.of(change
                + after.describeLocale()
                        .map(now -> ", and it now follows " + now)
                        .orElse(""));
    }

    /** Where a stored view's relations come from, by its bindings. */
    private SourceLocales.Origins originsFor(StoredView view) {
        return new SourceLocales.Origins() {
            @Override
            public Optional<StoredView> view(RelationName relation) {
                return view.inputs().parent(relation, catalog);
            }

            @Override
            public Stream<String> sources(RelationName relation) {
                return view.bindings().get(relation) instanceof InputBinding.Table table
                        ? Stream.of(catalog.tables().get(table.number()).source())
                        : view(relation).stream().flatMap(catalog::sourcesOf);
            }

            @Override
            public Map<String, Collation> collations(
                    RelationName table, Function<RelationName, Map<String, Collation>> stored) {
                int number = view.inputs().table(table).orElseThrow().number();
                return view.inputs()
                        .byKnownName(
                                table, stored.apply(catalog.tables().get(number).name()));
            }
        };
    }
}
