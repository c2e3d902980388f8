package dev.lockstep.core.internal.catalog;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.row.ColumnChange;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.PlanEncoding;
import dev.lockstep.plan.internal.Query;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One view, planned against the definitions that its tables and its parents have now. */
final class ViewRedefinition {
    private final StoredView view;
    private final Generation next;
    private final Query query;

    /** Throws the one difference that has taken the meaning from the view's SQL, if there is any. */
    ViewRedefinition(StoreCatalog catalog, StoredView view) {
        this.view = view;
        Generation current = view.generation();
        ViewInputs present = current.inputs().presentIn(catalog);
        StoredLocale locale = presentLocale(catalog, view);
        BreakingChanges breaking = new BreakingChanges(catalog, view, present);
        try {
            this.query = view.queryOf(current.reading(present).planned(current.sql(), locale, current.use()));
        } catch (LockstepException e) {
            throw e.code() == ErrorCode.COLLATION_UNAVAILABLE ? e : breaking.explain(e);
        }
        breaking.requireNoneFor(query);
        breaking.requireExactText(query, locale);
        ViewInputs read = present.readBy(query);
        this.next = current.reading(view.descriptor().hasBasis() ? read.placedIn(catalog) : read)
                .planned(current.sql(), locale, query.locale());
    }

    /** Whether anything differs from what the view was last planned against. It spares most snapshots all planning. */
    static boolean isNeeded(StoreCatalog catalog, StoredView view) {
        Generation current = view.generation();
        ViewInputs present = current.inputs().presentIn(catalog);
        return current.refusal().isPresent()
                || !current.inputs().equals(view.descriptor().hasBasis() ? present.placedIn(catalog) : present)
                || !current.locale().equals(presentLocale(catalog, view))
                || !view.tables().stream()
                        .allMatch(table -> catalog.tables()
                                .get(table.number())
                                .layout()
                                .schema()
                                .names()
                                .containsAll(table.reads()));
    }

    /** A view that has met no database keeps its collations until its flow declares others. */
    private static StoredLocale presentLocale(StoreCatalog catalog, StoredView view) {
        StoredLocale known = view.generation().locale();
        StoredLocale locale = known;
        ViewInputs inputs = view.inputs();
        for (Relation relation : known.zone().isPresent() ? inputs.bound() : List.<Relation>of()) {
            Map<String, Collation> present = inputs.table(relation.name())
                    .map(table -> catalog.tables().get(table.number()))
                    .map(table -> catalog.locales()
                            .getOrDefault(table.source(), StoredLocale.UNKNOWN)
                            .collations(table.name()))
                    .or(() -> inputs.parent(relation.name(), catalog)
                            .map(parent -> parent.localeUse().columns()))
                    .orElse(Map.of());
            locale = locale.withColumns(relation.name(), inputs.byKnownName(relation.name(), present));
        }
        return locale;
    }

    /** The generation that computes the view from scratch. */
    Generation next() {
        return next;
    }

    Schema schema() {
        return query.schema();
    }

    /**
     * The view's running generation under the new definitions, if its operator state and its rows stand. That is so if the plan
     * has the same shape and reads the same cells. The result can then also compute the versions before the change, which a view
     * that lags or replays has yet to do.
     */
    Optional<Generation> amended() {
        Generation current = view.generation();
        if (current.refusal().isPresent()
                || !current.use().signature().equals(next.use().signature())
                || !new ColumnChange(view.descriptor().schema(), schema()).keepsEncoding()
                || !query.reads().stream().allMatch(this::readsSameSlots)) {
            return Optional.empty();
        }
        Query running = view.query();
        Map<Type, Type> extended = extendedEnums();
        if (!PlanEncoding.shapeOf(running.plan(), type -> extended.getOrDefault(type, type))
                .equals(PlanEncoding.shapeOf(query.plan(), type -> type))) {
            return Optional.empty();
        }
        // An unread column may have moved to a slot that the earlier rows lack.
        ViewInputs inputs = next.inputs().rebinding((relation, table) -> table.at(slotsOf(current, relation)));
        return Optional.of(next.reading(inputs).sharingState(running.plan(), query.plan()));
    }

    private boolean readsSameSlots(Relation relation) {
        List<Integer> read = Lists.map(
                List.copyOf(query.columnsRead(relation)), relation.schema().names()::indexOf);
        return next.inputs().table(relation.name()).isEmpty()
                || Lists.pick(slotsOf(next, relation), read)
                        .equals(Lists.pick(slotsOf(view.generation(), relation), read));
    }

    private static List<Integer> slotsOf(Generation generation, Relation table) {
        return generation.inputs().table(table.name()).orElseThrow().slots();
    }

    /** What has become of each enum whose labels all keep their texts and their places. */
    private Map<Type, Type> extendedEnums() {
        Map<Type, Type> extended = new HashMap<>();
        for (Relation relation : view.inputs().bound()) {
            List<Type> now = next.inputs().schemaOf(relation.name()).types();
            for (int i = 0; i < now.size(); i++) {
                Type from = relation.schema().types().get(i).scalar();
                Type to = now.get(i).scalar();
                if (from.kind() == Kind.ENUM
                        && to.kind() == Kind.ENUM
                        && Collections.indexOfSubList(to.labels(), from.labels()) == 0) {
                    extended.put(from, to);
                }
            }
        }
        return extended;
    }
}
