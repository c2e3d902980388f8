package dev.lockstep.sql.internal.table;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Name;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table as the flow's statements have left it so far. */
final class DeclaredTable {
    /** Without a written name, the constraint has one that PostgreSQL made up. */
    private record PrimaryKey(
            List<String> columns, @Nullable String constraint, boolean deferrable) {}

    private final List<Column> columns = new ArrayList<>();
    private final Map<String, List<String>> uniqueIndexes = new HashMap<>();
    private final Map<String, Collation> collations = new HashMap<>();
    private final List<ForeignKey> foreignKeys = new ArrayList<>();

    /** By column, the literal of its default, which is empty for one that is computed. */
    private final Map<String, String> defaults = new HashMap<>();

    private RelationName name;

    /** The columns of REPLICA IDENTITY USING INDEX, by which events name a row in place of the primary key. */
    private List<String> identity = List.of();

    private @Nullable PrimaryKey primaryKey;

    DeclaredTable(RelationName name) {
        this.name = name;
    }

    RelationName name() {
        return name;
    }

    void rename(RelationName newName) {
        name = newName;
    }

    /** A deferrable key may be broken between two events, so it cannot tell rows apart. */
    Relation relation() {
        Optional<List<String>> key = Optional.ofNullable(primaryKey)
                .filter(primary -> !primary.deferrable())
                .map(PrimaryKey::columns);
        Optional<List<String>> known = identity.isEmpty() ? key : Optional.of(identity);
        return new Relation(
                name,
                new Schema(
                        columns,
                        known.map(names -> names.stream().map(this::find).toList())));
    }

    Map<String, Collation> collations() {
        return Map.copyOf(collations);
    }

    void setCollation(Name column, Optional<Collation> collation) {
        collations.compute(column.text(), (unused, old) -> collation.orElse(null));
    }

    List<ForeignKey> foreignKeys() {
        return foreignKeys;
    }

    void setDefault(Name column, Optional<String> literal) {
        defaults.compute(column.text(), (unused, old) -> literal.orElse(null));
    }

    Stream<Caveat> defaultsOfNullables() {
        return columns.stream()
                .filter(column -> column.nullable() && defaults.containsKey(column.name()))
                .map(column -> new Caveat(
                        Caveat.Hazard.DEFAULT, name, Set.of(column.name()), defaults.getOrDefault(column.name(), "")));
    }

    void noteUnique(String index, List<Name> key) {
        uniqueIndexes.put(index, key.stream().map(Name::text).distinct().toList());
    }

    /** An index that was not noted is taken for the primary key's. */
    void setIdentity(String index) {
        List<String> key = uniqueIndexes.getOrDefault(index, List.of());
        identity = key.stream().allMatch(column -> find(column) >= 0) ? key : List.of();
    }

    /** Puts the columns of some parents first, as INHERITS does. Those of one name merge. */
    void inherit(List<DeclaredTable> parents) {
        Map<String, Column> merged = new LinkedHashMap<>();
        Stream.concat(parents.stream(), Stream.of(this))
                .flatMap(table -> table.columns.stream())
                .forEach(column -> merged.merge(
                        column.name(),
                        column,
                        (first, next) -> new Column(first.name(), first.type(), first.nullable() && next.nullable())));
        columns.clear();
        columns.addAll(merged.values());
        parents.forEach(parent -> parent.collations.forEach(collations::putIfAbsent));
        parents.forEach(parent -> parent.defaults.forEach(defaults::putIfAbsent));
    }

    Type typeOf(Name column) {
        return columns.get(indexOf(column)).type();
    }

    boolean has(Name column) {
        return find(column.text()) >= 0;
    }

    void add(Name column, Type type, boolean nullable) {
        requireFree(column);
        columns.add(new Column(column.text(), type, nullable));
    }

    void copy(DeclaredTable other, boolean withKey, Location location) {
        other.columns.forEach(column -> add(new Name(column.name(), location), column.type(), column.nullable()));
        collations.putAll(other.collations);
        defaults.putAll(other.defaults);
        PrimaryKey key = other.primaryKey;
        if (withKey && key != null) {
            List<Name> names = key.columns().stream()
                    .map(column -> new Name(column, location))
                    .toList();
            setPrimaryKey(names, null, key.deferrable());
        }
    }

    void drop(Name column) {
        columns.remove(indexOf(column));
        collations.remove(column.text());
        defaults.remove(column.text());
        foreignKeys.removeIf(key -> key.columns().contains(column.text()));
        if (identity.contains(column.text())) {
            identity = List.of();
        }
        if (isInKey(column)) {
            primaryKey = null;
        }
    }

    void renameColumn(Name column, Name newName) {
        requireFree(newName);
        setCollation(newName, Optional.ofNullable(collations.remove(column.text())));
        change(column, old -> new Column(newName.text(), old.type(), old.nullable()));
        UnaryOperator<List<String>> rename = names -> names.stream()
                .map(old -> old.equals(column.text()) ? newName.text() : old)
                .toList();
        identity = rename.apply(identity);
        setDefault(newName, Optional.ofNullable(defaults.remove(column.text())));
        foreignKeys.replaceAll(key -> key.withColumns(rename.apply(key.columns())));
        uniqueIndexes.replaceAll((index, key) -> rename.apply(key));
        if (primaryKey != null) {
            primaryKey = new PrimaryKey(
                    rename.apply(primaryKey.columns()), primaryKey.constraint(), primaryKey.deferrable());
        }
    }

    void setType(Name column, Type type) {
        change(column, old -> new Column(old.name(), type, old.nullable()));
    }

    void replaceEnum(Type old, Type altered) {
        columns.replaceAll(column ->
                new Column(column.name(), EnumStatements.replaced(column.type(), old, altered), column.nullable()));
    }

    void setNullable(Name column, boolean nullable) {
        if (nullable && isInKey(column)) {
            throw error(column, ErrorCode.SQL_INVALID, "is in the primary key");
        }
        change(column, old -> new Column(old.name(), old.type(), nullable));
    }

    void setPrimaryKey(List<Name> key, @Nullable String constraint, boolean deferrable) {
        if (primaryKey != null) {
            throw key.get(0).location().invalid("a table has at most one primary key");
        }
        Set<String> names = new LinkedHashSet<>();
        for (Name column : key) {
            setNullable(column, false);
            if (!names.add(column.text())) {
                throw error(column, ErrorCode.SQL_INVALID, "appears twice in the primary key");
            }
        }
        primaryKey = new PrimaryKey(List.copyOf(names), constraint, deferrable);
    }

    void dropConstraint(String constraint) {
        foreignKeys.removeIf(key -> constraint.equals(key.constraint()));
        if (primaryKey != null && isNamed(primaryKey, constraint)) {
            primaryKey = null;
        }
    }

    void renameConstraint(String constraint, String newName) {
        if (primaryKey != null && isNamed(primaryKey, constraint)) {
            primaryKey = new PrimaryKey(primaryKey.columns(), newName, primaryKey.deferrable());
        }
    }

    private static boolean isNamed(PrimaryKey key, String constraint) {
        return key.constraint() == null ? constraint.matches(".*_pkey\\d*") : constraint.equals(key.constraint());
    }

    private boolean isInKey(Name column) {
        return primaryKey != null && primaryKey.columns().contains(column.text());
    }

    private void change(Name column, UnaryOperator<Column> change) {
        int index = indexOf(column);
        columns.set(index, change.apply(columns.get(index)));
    }

    private void requireFree(Name column) {
        if (has(column)) {
            throw error(column, ErrorCode.SQL_AMBIGUOUS_NAME, "is declared twice");
        }
    }

    private int indexOf(Name column) {
        if (!has(column)) {
            throw error(column, ErrorCode.SQL_UNKNOWN_NAME, "does not exist");
        }
        return find(column.text());
    }

    private int find(String column) {
        return columns.stream().map(Column::name).toList().indexOf(column);
    }

    private LockstepException error(Name column, ErrorCode code, String fault) {
        return column.location()
                .error(code, "column " + column + " " + fault)
                .with(Fact.TABLE, name)
                .with(Fact.COLUMN, column.text());
    }
}
