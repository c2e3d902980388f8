package dev.lockstep.sql.internal.table;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.sql.internal.syntax.Location;
import dev.lockstep.sql.internal.syntax.Name;
import dev.lockstep.sql.internal.syntax.Token;
import dev.lockstep.sql.internal.syntax.Tokens;
import dev.lockstep.sql.internal.syntax.TypeName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Applies a flow's CREATE TABLE and ALTER TABLE statements in order. Each cursor stands after those two words. */
public final class TableStatements {
    /** Actions that change neither columns nor keys, and so need no declared table. */
    private static final List<String> IGNORED_ACTIONS = List.of(
            "owner to",
            "enable",
            "disable",
            "force",
            "no force",
            "cluster on",
            "set without",
            "set tablespace",
            "set logged",
            "set unlogged",
            "set access method",
            "set (",
            "reset (",
            "validate constraint",
            "alter constraint");

    private static final List<String> IGNORED_COLUMN_ACTIONS = List.of(
            "set default",
            "drop default",
            "set storage",
            "set compression",
            "set statistics",
            "set (",
            "reset (",
            "add generated",
            "set generated",
            "drop identity",
            "drop expression",
            "restart");
    private static final List<String> STORAGE_CLAUSES =
            List.of("partition by", "for values", "default", "using", "with", "without oids", "tablespace");

    private final List<DeclaredTable> tables = new ArrayList<>();
    private final Set<DeclaredTable> partitioned = new HashSet<>();
    private final Set<DeclaredTable> inPartitioning = new HashSet<>();

    private final Set<DeclaredTable> dumped = new HashSet<>();
    private final DeclaredTypes types =
            new DeclaredTypes((old, altered) -> tables.forEach(table -> table.replaceEnum(old, altered)));

    /** The types that columns may have. */
    public DeclaredTypes types() {
        return types;
    }

    public List<Relation> relations() {
        return tables.stream().map(DeclaredTable::relation).toList();
    }

    /** For each table, the collations of the columns that have one. */
    public Map<RelationName, Map<String, Collation>> collations() {
        return tables.stream().collect(Collectors.toMap(DeclaredTable::name, DeclaredTable::collations));
    }

    /** What defaults and foreign keys mean for a reader of the tables' events. */
    public List<Caveat> caveats(boolean acceptsCascades) {
        List<Caveat> caveats = new ArrayList<>();
        for (DeclaredTable table : tables) {
            table.defaultsOfNullables().forEach(caveats::add);
            for (ForeignKey key : table.foreignKeys()) {
                List<String> parentKey = candidates(key.parent()).stream()
                        .findFirst()
                        .map(parent -> ForeignKey.keyOf(parent.relation()))
                        .orElse(List.of());
                caveats.add(key.caveat(table.relation(), parentKey, acceptsCascades));
            }
        }
        return caveats;
    }

    /** The tables that pg_dump wrote. */
    public Set<RelationName> dumped() {
        return dumped.stream().map(DeclaredTable::name).collect(Collectors.toSet());
    }

    /** Whether a table in any schema has this name. */
    public boolean hasNamesake(String name) {
        return tables.stream().anyMatch(table -> table.name().name().equals(name));
    }

    /** Remembers a unique index, which may become a replica identity. */
    public void noteUnique(RelationName table, String index, List<Name> columns) {
        candidates(table).forEach(declared -> declared.noteUnique(index, columns));
    }

    /** The tables that are partitioned, are partitions, or are inherited from. */
    public Set<RelationName> partitioning() {
        return inPartitioning.stream().map(DeclaredTable::name).collect(Collectors.toSet());
    }

    /** Declares a table that another dialect's dump has defined. */
    public void add(Relation relation, Map<String, Collation> collations, Location location) {
        requireFree(relation.name(), location);
        DeclaredTable table = new DeclaredTable(relation.name());
        collations.forEach(
                (column, collation) -> table.setCollation(new Name(column, location), Optional.of(collation)));
        Schema schema = relation.schema();
        schema.columns()
                .forEach(column -> table.add(new Name(column.name(), location), column.type(), column.nullable()));
        schema.key()
                .ifPresent(key -> table.setPrimaryKey(
                        key.stream()
                                .map(column -> new Name(schema.names().get(column), location))
                                .toList(),
                        null,
                        false));
        tables.add(table);
        dumped.add(table);
    }

    public void create(Tokens tokens, boolean isDumped) {
        boolean ifAbsent = tokens.take("if not exists");
        Location location = tokens.location();
        DeclaredTable table = new DeclaredTable(tokens.relationName());
        if (ifAbsent && isTaken(table.name())) {
            return;
        }
        requireFree(table.name(), location);
        refuseDerivedTable(tokens.copy());
        boolean partition = tokens.take("partition of");
        if (partition) {
            DeclaredTable parent = declared(tokens.location(), tokens.relationName());
            partitioned.add(parent);
            table.copy(parent, true, location);
        }
        boolean isTyped = !partition && tokens.take("of");
        if (isTyped) {
            elements(types.attributesOf(tokens), table, false).finish();
        }
        if (partition || isTyped) {
            if (tokens.at("(")) {
                elements(tokens, table, true).finish();
            }
        } else {
            TableElements own = elements(tokens, table, false);
            inherit(tokens, table);
            own.finish();
        }
        if (partition || tokens.at("partition by")) {
            inPartitioning.add(table);
        }
        if (STORAGE_CLAUSES.stream().noneMatch(tokens::at)) {
            tokens.expectEnd();
        }
        tables.add(table);
        if (isDumped) {
            dumped.add(table);
        }
    }

    private void inherit(Tokens tokens, DeclaredTable table) {
        if (tokens.take("inherits (")) {
            List<DeclaredTable> parents = tokens.list(parent -> declared(parent.location(), parent.relationName()));
            tokens.expect(")");
            table.inherit(parents);
            partitioned.addAll(parents);
            inPartitioning.addAll(parents);
        }
    }

    private static void refuseDerivedTable(Tokens tokens) {
        for (; !tokens.atEnd(); tokens.skip()) {
            if (tokens.at("as")) {
                throw tokens.location().unsupported("CREATE TABLE ... AS");
            }
        }
    }

    /** @param hasColumns whether the table has its columns already, so that only their options are written */
    private TableElements elements(Tokens tokens, DeclaredTable table, boolean hasColumns) {
        TableElements elements = new TableElements(tokens, table, types);
        tokens.expect("(");
        if (tokens.take(")")) {
            return elements;
        }
        do {
            if (TableElements.atConstraint(tokens)) {
                elements.constraint();
            } else if (tokens.take("like")) {
                like(tokens, table);
            } else if (hasColumns) {
                Name column = tokens.name();
                tokens.take("with options");
                elements.columnOptions(column);
            } else {
                elements.column();
            }
        } while (tokens.take(","));
        tokens.expect(")");
        return elements;
    }

    private void like(Tokens tokens, DeclaredTable table) {
        Location location = tokens.location();
        DeclaredTable model = declared(location, tokens.relationName());
        boolean withKey = false;
        while (tokens.at("including") || tokens.at("excluding")) {
            boolean including = tokens.next().is("including");
            Token property = tokens.next();
            withKey = (property.is("all") || property.is("indexes")) ? including : withKey;
        }
        table.copy(model, withKey, location);
    }

    /** A dump also says ALTER TABLE of views and sequences, and with --clean of tables that it has yet to create. */
    public void alter(Tokens tokens, boolean isDumped) {
        boolean ifPresent = tokens.take("if exists") || isDumped;
        tokens.take("only");
        Location location = tokens.location();
        RelationName name = tokens.relationName();
        if (ifPresent && candidates(name).isEmpty()) {
            return;
        }
        if (tokens.take("attach partition")) {
            inPartitioning.addAll(candidates(name));
            inPartitioning.addAll(candidates(tokens.relationName()));
            return;
        }
        List<Tokens> actions = new ArrayList<>();
        do {
            actions.add(tokens.copy());
            tokens.skipItem();
        } while (tokens.take(","));
        tokens.expectEnd();
        actions.forEach(action -> noteDefault(action.copy(), name));
        actions.removeIf(action -> isIgnored(action.copy()));
        // PostgreSQL drops first, whatever the written order.
        actions.sort(Comparator.comparing(action -> !action.at("drop")));
        for (Tokens action : actions) {
            if (action.take("replica identity")) {
                String index = action.take("using index") ? action.name().text() : "";
                candidates(name).forEach(table -> table.setIdentity(index));
                continue;
            }
            action(action, declared(location, name));
            if (!action.atItemEnd()) {
                throw action.peek().unexpected();
            }
        }
    }

    private void noteDefault(Tokens action, RelationName name) {
        if (!action.at("alter constraint") && (action.take("alter column") || action.take("alter"))) {
            Name column = action.name();
            boolean sets = action.take("set default");
            if (sets || action.at("drop default")) {
                candidates(name)
                        .forEach(table ->
                                table.setDefault(column, sets ? TableElements.literalAt(action) : Optional.empty()));
            }
        }
    }

    private static boolean isIgnored(Tokens action) {
        if (IGNORED_ACTIONS.stream().anyMatch(action::at)) {
            return true;
        } else if (action.take("alter column") || action.take("alter")) {
            action.name();
            return IGNORED_COLUMN_ACTIONS.stream().anyMatch(action::at);
        }
        return false;
    }

    private void action(Tokens tokens, DeclaredTable table) {
        if (partitioned.contains(table) && !(tokens.at("add") && TableElements.atConstraint(afterAdd(tokens)))) {
            throw tokens.location().unsupported("changing a table whose partitions or children are already declared");
        }
        if (tokens.take("add")) {
            add(tokens, table);
        } else if (tokens.take("drop")) {
            drop(tokens, table);
        } else if (tokens.take("alter")) {
            alterColumn(tokens, table);
        } else if (tokens.take("rename")) {
            rename(tokens, table);
        } else {
            throw tokens.location().unsupported("this form of ALTER TABLE");
        }
    }

    private static Tokens afterAdd(Tokens tokens) {
        Tokens ahead = tokens.copy();
        ahead.expect("add");
        return ahead;
    }

    private void add(Tokens tokens, DeclaredTable table) {
        TableElements elements = new TableElements(tokens, table, types);
        if (TableElements.atConstraint(tokens)) {
            elements.constraint();
        } else {
            tokens.take("column");
            if (tokens.take("if not exists") && table.has(tokens.peek().asName())) {
                tokens.skipItem();
            } else {
                elements.column();
            }
        }
        elements.finish();
    }

    private static void drop(Tokens tokens, DeclaredTable table) {
        boolean constraint = !tokens.take("column") && tokens.take("constraint");
        boolean ifPresent = tokens.take("if exists");
        Name name = tokens.name();
        if (constraint) {
            table.dropConstraint(name.text());
        } else if (!ifPresent || table.has(name)) {
            table.drop(name);
        }
        if (!tokens.take("cascade")) {
            tokens.take("restrict");
        }
    }

    private void alterColumn(Tokens tokens, DeclaredTable table) {
        tokens.take("column");
        Name column = tokens.name();
        if (tokens.take("set not null")) {
            table.setNullable(column, false);
        } else if (tokens.take("drop not null")) {
            table.setNullable(column, true);
        } else if (tokens.take("type") || tokens.take("set data type")) {
            TypeName written = TypeName.read(tokens);
            table.setType(column, types.resolve(written));
            table.setCollation(column, types.collationOf(written));
            if (tokens.take("collate")) {
                RelationName collation = tokens.relationName();
                table.setType(column, types.collated(table.typeOf(column), collation));
                table.setCollation(column, types.collation(collation));
            }
            if (tokens.at("using")) {
                tokens.skipItem();
            }
        } else {
            throw tokens.location().unsupported("this form of ALTER COLUMN");
        }
    }

    private void rename(Tokens tokens, DeclaredTable table) {
        if (tokens.take("to")) {
            Name newName = tokens.name();
            RelationName renamed = new RelationName(table.name().schema(), newName.text());
            requireFree(renamed, newName.location());
            table.rename(renamed);
            return;
        }
        boolean constraint = !tokens.take("column") && tokens.take("constraint");
        Name name = tokens.name();
        tokens.expect("to");
        if (constraint) {
            table.renameConstraint(name.text(), tokens.name().text());
        } else {
            table.renameColumn(name, tokens.name());
        }
    }

    private DeclaredTable declared(Location location, RelationName name) {
        List<DeclaredTable> found = candidates(name);
        if (found.size() != 1) {
            throw (found.isEmpty()
                            ? location.error(ErrorCode.SQL_UNKNOWN_NAME, "no CREATE TABLE declares \"" + name + "\"")
                            : location.error(ErrorCode.SQL_AMBIGUOUS_NAME, "table \"" + name + "\" is ambiguous"))
                    .with(Fact.TABLE, name);
        }
        return found.get(0);
    }

    /** The table of exactly this name, or else those that match it where one side leaves the schema open. */
    private List<DeclaredTable> candidates(RelationName name) {
        boolean exact = isTaken(name);
        return tables.stream()
                .filter(table -> exact ? table.name().equals(name) : matchesLoosely(table.name(), name))
                .toList();
    }

    private static boolean matchesLoosely(RelationName one, RelationName other) {
        return one.name().equals(other.name()) && (one.schema() == null || other.schema() == null);
    }

    private boolean isTaken(RelationName name) {
        return tables.stream().anyMatch(table -> table.name().equals(name));
    }

    private void requireFree(RelationName name, Location location) {
        if (isTaken(name)) {
            throw location.error(ErrorCode.SQL_AMBIGUOUS_NAME, "table \"" + name + "\" is declared twice")
                    .with(Fact.TABLE, name);
        }
    }
}
