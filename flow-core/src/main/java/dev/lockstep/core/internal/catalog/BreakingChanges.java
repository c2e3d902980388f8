package dev.lockstep.core.internal.catalog;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.plan.internal.Lists;
import dev.lockstep.plan.internal.Query;
import dev.lockstep.sql.internal.ComparedText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the one change of a view's inputs that it cannot follow, and words it.
 *
 * @param present the view's inputs with the types and keys that they have now
 */
record BreakingChanges(StoreCatalog catalog, StoredView view, ViewInputs present) {
    /** One thing that differs in a relation, with the relation's columns as they would be if nothing else did. */
    private record Difference(
            RelationName relation, Schema alone, @Nullable String column, String text) {}

    /** Refuses a plan that is valid, but needs something that is gone. */
    void requireNoneFor(Query query) {
        for (Relation relation : query.reads()) {
            if (!present.bindings().containsKey(relation.name())) {
                throw error(relation.name(), null, "the view would now read " + relation.name() + " too");
            }
            present.table(relation.name())
                    .ifPresent(table -> query.columnsRead(relation).stream()
                            .map(table::presentName)
                            .forEach(column -> requireColumn(relation.name(), table, column)));
        }
        // A Java operator gives a key's values in the order that it was written for.
        for (Relation table : query.lookups()) {
            if (!keyOf(view.inputs().schemaOf(table.name())).equals(keyOf(table.schema()))) {
                throw error(table.name(), null, keyChange(table.name()) + ", and a Java operator looks up rows by it");
            }
        }
    }

    /** Refuses a plan that compares text whose new collation cannot be reproduced, as its activation would have. */
    void requireExactText(Query query, StoredLocale locale) {
        List<StoredView> ancestors = catalog.lineage(view).skip(1).toList();
        List<Caveat> caveats = Stream.concat(
                        Stream.of(locale),
                        ancestors.stream().map(ancestor -> ancestor.generation().locale()))
                .flatMap(StoredLocale::looseText)
                .toList();
        if (caveats.isEmpty() || view.statement().accepts(Caveat.Hazard.LOOSE_TEXT)) {
            return;
        }
        Map<RelationName, Set<String>> compared = ComparedText.in(
                query.plan(),
                name -> ancestors.stream()
                        .filter(ancestor -> ancestor.relation().name().equals(name))
                        .findAny()
                        .map(ancestor -> ancestor.query().plan()));
        for (Caveat caveat : caveats) {
            if (compared.getOrDefault(caveat.table(), Set.of()).containsAll(caveat.columns())) {
                throw ErrorCode.VIEW_MAY_DIFFER
                        .error(caveat.cause())
                        .with(Fact.TABLE, nameOf(caveat.table()))
                        .with(Fact.REMEDY, caveat.hazard().acceptance());
            }
        }
    }

    private void requireColumn(RelationName relation, InputBinding.Table table, String column) {
        TableLayout layout = catalog.tables().get(table.number()).layout();
        if (!layout.schema().names().contains(column)) {
            throw error(relation, column, describe(relation, column) + " was dropped");
        } else if (layout.altered().contains(column)) {
            throw error(relation, column, describe(relation, column) + " has changed in a way that cannot be followed");
        }
    }

    /** The planner's refusal, after the difference that leads to it alone, or else after the first of them. */
    LockstepException explain(LockstepException refusal) {
        List<Difference> differences = differences();
        for (Difference difference : differences) {
            ViewInputs alone = view.inputs().with(difference.relation(), difference.alone());
            try {
                view.queryOf(view.generation().reading(alone));
            } catch (LockstepException e) {
                if (e.plainMessage().equals(refusal.plainMessage())) {
                    return error(difference, refusal);
                }
            }
        }
        return differences.isEmpty()
                ? ErrorCode.SCHEMA_CHANGED.error("a collation has changed, and now " + refusal.plainMessage())
                : error(differences.get(0), refusal);
    }

    /** Types come first, then keys, then nullability, which is how likely each is to break a view. */
    private List<Difference> differences() {
        List<Difference> types = new ArrayList<>();
        List<Difference> constraints = new ArrayList<>();
        for (Relation relation : view.inputs().bound()) {
            RelationName name = relation.name();
            Schema before = relation.schema();
            Schema after = present.schemaOf(name);
            for (int i = 0; i < before.columns().size(); i++) {
                Column old = before.columns().get(i);
                Column now = after.columns().get(i);
                List<Column> columns = new ArrayList<>(before.columns());
                columns.set(i, now);
                String column = present.table(name)
                        .map(table -> table.presentName(old.name()))
                        .orElse(old.name());
                if (!old.equals(now)) {
                    (old.type().equals(now.type()) ? constraints : types)
                            .add(new Difference(
                                    name,
                                    new Schema(columns, before.key()),
                                    column,
                                    describe(name, column) + " " + change(old, now)));
                }
            }
            if (!before.key().equals(after.key())) {
                constraints.add(
                        0, new Difference(name, new Schema(before.columns(), after.key()), null, keyChange(name)));
            }
        }
        return Lists.concat(types, constraints);
    }

    private static String change(Column old, Column now) {
        if (old.type().equals(now.type())) {
            return now.nullable() ? "may now be null" : "may no longer be null";
        }
        return old.type().name().equals(now.type().name())
                ? "now has the labels " + String.join(", ", now.type().scalar().labels())
                : "has changed from " + old.type() + " to " + now.type();
    }

    private String keyChange(RelationName relation) {
        List<String> key = keyOf(present.table(relation)
                .map(table -> catalog.tables().get(table.number()).layout().schema())
                .orElseGet(() -> present.schemaOf(relation)));
        return key.isEmpty()
                ? nameOf(relation) + " no longer has a key"
                : "the key of " + nameOf(relation) + " is now (" + String.join(", ", key) + ")";
    }

    private static List<String> keyOf(Schema schema) {
        return Lists.pick(schema.names(), schema.key().orElse(List.of()));
    }

    private String describe(RelationName relation, String column) {
        return "the column " + column + " of " + nameOf(relation);
    }

    private RelationName nameOf(RelationName relation) {
        return present.table(relation)
                .map(table -> catalog.tables().get(table.number()).name())
                .orElse(relation);
    }

    private LockstepException error(Difference difference, LockstepException refusal) {
        return error(
                difference.relation(),
                difference.column(),
                difference.text() + ", and so the view's SQL is no longer valid: " + refusal.plainMessage());
    }

    private LockstepException error(RelationName relation, @Nullable String column, String message) {
        return ErrorCode.SCHEMA_CHANGED
                .error(message)
                .with(Fact.TABLE, nameOf(relation))
                .with(Fact.COLUMN, column);
    }
}
