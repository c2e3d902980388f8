package dev.lockstep.core.internal.catalog;

import static dev.lockstep.format.internal.row.Projection.NO_ORIGIN;

import dev.lockstep.format.internal.catalog.SourceLocale;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.SchemaCodec;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.Lists;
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
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * What one generation of a view reads. Its relations keep the names and the columns that they had at activation, so no rename
 * and no added column changes what its SQL means. Their types, nullability and keys follow the source.
 *
 * @param meanings what each name in the SQL means
 * @param bindings where the rows of each relation that it reads come from
 */
public record ViewInputs(
        Map<RelationName, Relation> meanings, Map<RelationName, InputBinding> bindings, EnumSpellings enums) {
    public static final ViewInputs NONE = new ViewInputs(Map.of(), Map.of(), EnumSpellings.NONE);

    /** Plans a statement whose names have these meanings. */
    public Query plan(ViewStatement statement, SourceLocale locale, FunctionRegistry functions) {
        return statement.plan(
                new LocalizedCatalog(name -> Optional.ofNullable(meanings.get(name)), locale), functions, enums);
    }

    /** The relations whose rows it reads. */
    public List<Relation> bound() {
        return meanings.values().stream()
                .filter(relation -> bindings.containsKey(relation.name()))
                .distinct()
                .toList();
    }

    /** The binding of a relation, if that is a table. */
    public Optional<InputBinding.Table> table(RelationName relation) {
        return bindings.get(relation) instanceof InputBinding.Table table ? Optional.of(table) : Optional.empty();
    }

    /** The names by which the SQL asks for a table, each with its schema. */
    public List<RelationName> namesOf(int number) {
        return meanings.entrySet().stream()
                .filter(meaning -> table(meaning.getValue().name())
                        .filter(table -> table.number() == number)
                        .isPresent())
                .map(meaning -> meaning.getKey().schema() != null
                        ? meaning.getKey()
                        : new RelationName(
                                meaning.getValue().name().schema(),
                                meaning.getKey().name()))
                .toList();
    }

    /** The view that a relation is, if it is one. */
    public Optional<StoredView> parent(RelationName relation, StoreCatalog catalog) {
        return bindings.get(relation) instanceof InputBinding.Parent parent
                ? catalog.find(parent.identity())
                : Optional.empty();
    }

    /** Gives something that a table has for each column, such as a collation, by the view's names for those columns. */
    public <T> Map<String, T> byKnownName(RelationName relation, Map<String, T> byPresentName) {
        return table(relation)
                .map(table -> {
                    Map<String, T> known = new TreeMap<>();
                    for (String column : schemaOf(relation).names()) {
                        Optional.ofNullable(byPresentName.get(table.presentName(column)))
                                .ifPresent(value -> known.put(column, value));
                    }
                    return known;
                })
                .orElse(byPresentName);
    }

    /** A relation's columns as the view knows them, but under their present names. */
    public Schema underPresentNames(Relation known) {
        UnaryOperator<String> names = table(known.name())
                .<UnaryOperator<String>>map(table -> table::presentName)
                .orElse(UnaryOperator.identity());
        return new Schema(
                Lists.map(
                        known.schema().columns(),
                        column -> new Column(names.apply(column.name()), column.type(), column.nullable())),
                known.schema().key());
    }

    /** For people, a line for each table and each column in use that the source calls otherwise than the SQL does. */
    public Stream<String> describeRenames(StoreCatalog catalog) {
        List<String> lines = new ArrayList<>();
        for (Relation relation : bound()) {
            table(relation.name()).ifPresent(table -> {
                RelationName present = catalog.tables().get(table.number()).name();
                if (!present.equals(relation.name())) {
                    lines.add("The table " + relation.name() + " is " + present + " at the source.");
                }
                for (String column : relation.schema().names()) {
                    String name = table.presentName(column);
                    if (!name.equals(column) && table.reads().contains(name)) {
                        lines.add(
                                "The column " + column + " of " + relation.name() + " is " + name + " at the source.");
                    }
                }
            });
        }
        return lines.stream();
    }

    Schema schemaOf(RelationName relation) {
        return meanings.values().stream()
                .filter(known -> known.name().equals(relation))
                .findAny()
                .orElseThrow()
                .schema();
    }

    private List<Type> types() {
        return meanings.values().stream()
                .flatMap(relation -> relation.schema().types().stream())
                .toList();
    }

    /** Follows a table's renamed columns and labels. The relations stay as they are, and so does the plan. */
    ViewInputs following(TableRedefinition change) {
        return rebinding((relation, table) -> table.number() == change.after().number()
                        ? table.following(relation.schema().names(), change)
                        : table)
                .followingEnums(change);
    }

    private ViewInputs followingEnums(TableRedefinition change) {
        Schema before = change.before().layout().schema();
        Schema after = change.after().layout().schema();
        Map<Type, Type> written = new LinkedHashMap<>(enums.written());
        for (Column old : before.columns()) {
            String name = change.successors().getOrDefault(old.name(), old.name());
            Type from = old.type().scalar();
            Type to = columnOf(after, name).orElse(old).type().scalar();
            if (from.kind() == Kind.ENUM && to.kind() == Kind.ENUM && !from.equals(to)) {
                Map<String, String> renamed = change.renamedLabels().getOrDefault(name, Map.of());
                written.put(to, enums.after(from, to, renamed));
            }
        }
        return new ViewInputs(meanings, bindings, new EnumSpellings(written));
    }

    /** With the types and keys that its tables and parents have now. A column that is gone keeps its last type. */
    public ViewInputs presentIn(StoreCatalog catalog) {
        ViewInputs present = this;
        for (Relation relation : bound()) {
            Schema schema = table(relation.name())
                    .map(table -> narrowed(
                            catalog.tables().get(table.number()).layout().schema(), relation, table))
                    .or(() -> parent(relation.name(), catalog)
                            .map(parent -> parent.descriptor().schema()))
                    .orElse(relation.schema());
            present = present.with(relation.name(), schema);
        }
        present = present.withOneFormOfEachEnum();
        return new ViewInputs(present.meanings, bindings, enums.within(present.types()));
    }

    /**
     * Gives each unread column the enum of that name which a read column has. A source does not report what becomes of a column
     * that is not stored, and two forms of one enum would make a cast to it ambiguous.
     */
    private ViewInputs withOneFormOfEachEnum() {
        Map<String, Type> inUse = new HashMap<>();
        for (Relation relation : bound()) {
            for (Column column : relation.schema().columns()) {
                if (isRead(relation, column) && column.type().scalar().kind() == Kind.ENUM) {
                    inUse.put(column.type().scalar().name(), column.type().scalar());
                    inUse.putIfAbsent(
                            enums.of(column.type().scalar()).name(),
                            column.type().scalar());
                }
            }
        }
        ViewInputs unified = this;
        for (Relation relation : bound()) {
            List<Column> columns = Lists.map(relation.schema().columns(), column -> {
                Type same = inUse.get(column.type().scalar().name());
                return same == null || isRead(relation, column)
                        ? column
                        : new Column(
                                column.name(),
                                column.type().kind() == Kind.ARRAY ? Type.arrayOf(same) : same,
                                column.nullable());
            });
            unified = unified.with(
                    relation.name(), new Schema(columns, relation.schema().key()));
        }
        return unified;
    }

    private boolean isRead(Relation relation, Column column) {
        return table(relation.name())
                .map(table -> table.reads().contains(table.presentName(column.name())))
                .orElse(true);
    }

    /** A table with only the columns that the view knows, and with no key unless the view knows all of that. */
    private static Schema narrowed(Schema table, Relation known, InputBinding.Table binding) {
        List<Column> columns = new ArrayList<>();
        for (Column column : known.schema().columns()) {
            Column present = columnOf(table, binding.presentName(column.name())).orElse(column);
            columns.add(new Column(column.name(), present.type(), present.nullable()));
        }
        List<String> names = Lists.map(known.schema().names(), binding::presentName);
        return new Schema(
                columns,
                table.key()
                        .map(key -> Lists.map(Lists.pick(table.names(), key), names::indexOf))
                        .filter(key -> !key.contains(-1)));
    }

    public static Optional<Column> columnOf(Schema schema, String name) {
        return schema.columns().stream()
                .filter(column -> column.name().equals(name))
                .findAny();
    }

    /** With other columns for one relation. */
    ViewInputs with(RelationName relation, Schema schema) {
        Map<RelationName, Relation> changed = new LinkedHashMap<>(meanings);
        changed.replaceAll((name, old) -> old.name().equals(relation) ? new Relation(relation, schema) : old);
        return new ViewInputs(changed, bindings, enums);
    }

    /** With a note of the columns that a plan reads. */
    public ViewInputs readBy(Query query) {
        return rebinding((relation, table) -> table.reading(query.columnsRead(relation)));
    }

    /** With the slots that the columns have now. One that is gone, or whose cells cannot be trusted, has none. */
    public ViewInputs placedIn(StoreCatalog catalog) {
        return rebinding((relation, table) -> {
            TableLayout layout = catalog.tables().get(table.number()).layout();
            return table.at(Lists.map(relation.schema().names(), column -> {
                String name = table.presentName(column);
                int index = layout.schema().names().indexOf(name);
                return index < 0 || layout.altered().contains(name)
                        ? NO_ORIGIN
                        : layout.slots().get(index);
            }));
        });
    }

    ViewInputs rebinding(BiFunction<Relation, InputBinding.Table, InputBinding.Table> change) {
        Map<RelationName, InputBinding> changed = new LinkedHashMap<>(bindings);
        for (Relation relation : bound()) {
            table(relation.name()).ifPresent(table -> changed.put(relation.name(), change.apply(relation, table)));
        }
        return new ViewInputs(meanings, changed, enums);
    }

    ViewInputs keeping(Predicate<InputBinding> isKept) {
        Map<RelationName, InputBinding> left = new LinkedHashMap<>(bindings);
        left.values().removeIf(isKept.negate());
        return new ViewInputs(meanings, left, enums);
    }

    void write(ByteSink out) {
        out.putList(meanings.entrySet(), meaning -> {
            SchemaCodec.write(meaning.getKey(), out);
            SchemaCodec.write(meaning.getValue().name(), out);
            SchemaCodec.write(meaning.getValue().schema(), out);
        });
        out.putList(bindings.entrySet(), binding -> {
            SchemaCodec.write(binding.getKey(), out);
            binding.getValue().write(out);
        });
        out.putList(enums.written().entrySet(), spelling -> {
            writeEnum(spelling.getKey(), out);
            writeEnum(spelling.getValue(), out);
        });
    }

    static ViewInputs read(ByteSource in, int format) {
        return new ViewInputs(
                in.getMap(
                        () -> SchemaCodec.readName(in),
                        () -> new Relation(SchemaCodec.readName(in), SchemaCodec.readSchema(in))),
                in.getMap(() -> SchemaCodec.readName(in), () -> InputBinding.read(in, format)),
                format < 4 ? EnumSpellings.NONE : new EnumSpellings(in.getMap(() -> readEnum(in), () -> readEnum(in))));
    }

    private static void writeEnum(Type type, ByteSink out) {
        out.putString(type.name()).putList(type.labels(), out::putString);
    }

    private static Type readEnum(ByteSource in) {
        return Type.enumOf(in.getString(), in.getList(in::getString));
    }
}
