package dev.lockstep.core.internal.catalog.activation;

import dev.lockstep.core.internal.catalog.Generation;
import dev.lockstep.core.internal.catalog.InputBinding;
import dev.lockstep.core.internal.catalog.LocalizedCatalog;
import dev.lockstep.core.internal.catalog.StoredLocale;
import dev.lockstep.core.internal.catalog.StoredTable;
import dev.lockstep.core.internal.catalog.StoredView;
import dev.lockstep.core.internal.catalog.ViewInputs;
import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.PlanEncoding;
import dev.lockstep.plan.internal.Query;
import dev.lockstep.plan.internal.function.FunctionRegistry;
import dev.lockstep.sql.internal.EnumSpellings;
import dev.lockstep.sql.internal.ViewStatement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Gives a view a statement that has only been edited to other names of the same tables, columns and labels. The view keeps its
 * identity and its state. A rename that the source has yet to report is guessed, which is safe: once it is reported, the view reads
 * the columns that its SQL names, and is repaired if those are others.
 */
final class EditedNames {
    private final StoredView view;
    private final ViewInputs inputs;
    private final ViewStatement edited;
    private final TableNames tables;
    private final Map<RelationName, Relation> meanings = new LinkedHashMap<>();
    private final Map<RelationName, InputBinding> bindings;
    private StoredLocale locale;

    private EditedNames(StoredView view, ViewStatement edited, TableNames tables) {
        this.view = view;
        this.inputs = view.inputs();
        this.edited = edited;
        this.tables = tables;
        this.bindings = new LinkedHashMap<>(inputs.bindings());
        this.locale = view.generation().locale();
    }

    /** The view with the statement, if that uses other names and computes the same. Otherwise it is the view as it was. */
    static StoredView adopt(StoredView view, ViewStatement edited, TableNames tables) {
        if (!view.descriptor().hasBasis()
                || view.statement().sameAs(edited)
                || !GenerationReview.hasSameSettings(view, edited)) {
            return view;
        }
        EditedNames names = new EditedNames(view, edited, tables);
        EnumSpellings presentLabels = names.presentLabels();
        return Stream.of(presentLabels, view.inputs().enums())
                .distinct()
                .flatMap(enums -> names.restated(enums).stream())
                .findFirst()
                .map(view::with)
                .orElse(view);
    }

    private Optional<Generation> restated(EnumSpellings enums) {
        Generation current = view.generation();
        try {
            // This first plan only finds what the statement's names mean.
            edited.plan(
                    new LocalizedCatalog(this::resolve, locale),
                    FunctionRegistry.declaredOnly(current.functions()),
                    enums);
            ViewInputs renamed = new ViewInputs(meanings, bindings, enums);
            Generation next = current.reading(renamed).planned(edited.sql(), locale, current.use());
            Query before = view.query();
            Query after = view.queryOf(next);
            return !renamed.equals(inputs) && summaryOf(before).equals(summaryOf(after))
                    ? Optional.of(next.sharingState(before.plan(), after.plan()))
                    : Optional.empty();
        } catch (LockstepException e) {
            if (e.code().errorClass() != ErrorClass.REFUSED || e.code() == ErrorCode.SOURCE_LOGIN_REFUSED) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private static List<Object> summaryOf(Query query) {
        return List.of(query.schema(), query.order(), query.locale(), PlanEncoding.shapeOf(query.plan(), type -> type));
    }

    private Optional<Relation> resolve(RelationName name) {
        Optional<Relation> found = find(name);
        found.ifPresent(relation -> meanings.put(name, relation));
        return found;
    }

    /** The relation of the view's that a name stands for, with its columns under the names that the statement uses. */
    private Optional<Relation> find(RelationName name) {
        Optional<Relation> same = Optional.ofNullable(inputs.meanings().get(name));
        if (same.filter(known -> inputs.table(known.name()).isEmpty()).isPresent()) {
            return same;
        }
        return tables.changesUnder(name)
                .flatMap(changes -> inputs.bound().stream()
                        .filter(known -> inputs.table(known.name())
                                .filter(table ->
                                        table.number() == changes.stored().number())
                                .isPresent())
                        .findAny()
                        .map(known -> renamed(known, changes)));
    }

    private Relation renamed(Relation known, UnreportedChanges changes) {
        InputBinding.Table binding = inputs.table(known.name()).orElseThrow();
        Map<String, Collation> knownCollations = view.generation().locale().collations(known.name());
        Map<String, Collation> collations = new TreeMap<>();
        Map<String, List<String>> laterNames = new HashMap<>();
        List<Column> columns = new ArrayList<>();
        for (Column column : known.schema().columns()) {
            String stored = binding.presentName(column.name());
            String likely = changes.likelyNames().getOrDefault(stored, stored);
            String name = Stream.concat(Stream.of(likely, stored, column.name()), formerNames(changes.stored(), stored))
                    .filter(edited::mentions)
                    .findFirst()
                    .orElse(column.name());
            columns.add(new Column(name, column.type(), column.nullable()));
            if (!name.equals(stored)) {
                laterNames.put(name, List.of(stored));
            }
            Optional.ofNullable(knownCollations.get(column.name())).ifPresent(own -> collations.put(name, own));
        }
        locale = locale.withColumns(known.name(), collations);
        bindings.put(
                known.name(), new InputBinding.Table(binding.number(), binding.reads(), binding.slots(), laterNames));
        return new Relation(known.name(), new Schema(columns, known.schema().key()));
    }

    private static Stream<String> formerNames(StoredTable table, String column) {
        return table.formerNames().columns().entrySet().stream()
                .filter(former -> former.getValue().equals(column))
                .map(Map.Entry::getKey);
    }

    /** The view's enums as the source spells them now. */
    private EnumSpellings presentLabels() {
        Map<Type, Type> written = new LinkedHashMap<>();
        for (InputBinding.Table table : view.tables()) {
            tables.changesUnder(tables.nameOf(table.number()))
                    .ifPresent(changes -> written.putAll(changes.likelyRenamedEnums()));
        }
        return new EnumSpellings(written);
    }
}
