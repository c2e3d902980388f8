package dev.lockstep.mysql.ddl.internal;

import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table as {@code SHOW CREATE TABLE} and {@code mysqldump} define it.
 *
 * @param key the columns of its primary key, if any
 * @param engine in lower case
 * @param cascades its foreign keys whose actions change its rows
 * @param isVersioned whether it keeps its old rows, as MariaDB can
 */
public record MySqlTable(
        RelationName name,
        List<MySqlColumn> columns,
        List<String> key,
        String engine,
        TextEncoding encoding,
        List<Cascade> cascades,
        boolean isVersioned) {
    private static final String[] CONSTRAINTS = {
        "constraint",
        "primary key",
        "unique",
        "key",
        "index",
        "fulltext",
        "spatial",
        "vector key",
        "vector index",
        "foreign key",
        "check",
        "period for"
    };

    /**
     * Reads a CREATE TABLE statement, or fails with SQL_SYNTAX.
     *
     * @param database that of a name without one
     */
    public static MySqlTable read(TokenCursor words, @Nullable String database) {
        if (!words.take("create table")) {
            throw TokenCursor.malformed("this is no CREATE TABLE statement");
        }
        words.take("if not exists");
        RelationName name = words.relationName(database);
        List<TokenCursor> elements = words.group();
        List<String> key =
                elements.stream().flatMap(element -> keyOf(element).stream()).toList();
        TextEncoding encoding = TextEncoding.DEFAULT.overriddenBy(words);
        List<MySqlColumn> columns = elements.stream()
                .filter(element -> !atConstraint(element))
                .map(element -> MySqlColumn.read(element.copy(), encoding, key))
                .toList();
        return new MySqlTable(
                name,
                columns,
                key.stream().map(part -> spelled(part, columns)).toList(),
                words.option("engine").orElse("innodb"),
                encoding,
                elements.stream()
                        .flatMap(element -> Cascade.of(element).stream())
                        .toList(),
                words.has("with system versioning"));
    }

    /** Whether an index or a constraint comes next, as opposed to a column. */
    public static boolean atConstraint(TokenCursor element) {
        return element.at(CONSTRAINTS);
    }

    /** The columns that a definition makes the primary key. */
    public static List<String> keyOf(TokenCursor element) {
        return element.after("primary key")
                .map(rest -> atConstraint(element)
                        ? firstNames(rest)
                        : List.of(element.copy().name()))
                .orElse(List.of());
    }

    /** The names with which the items of the next list in parentheses start. */
    static List<String> firstNames(TokenCursor words) {
        while (!words.at("(")) {
            words.next();
        }
        return words.group().stream().map(TokenCursor::name).toList();
    }

    private static String spelled(String name, List<MySqlColumn> columns) {
        return columns.stream()
                .map(MySqlColumn::name)
                .filter(name::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() -> TokenCursor.malformed("the key's column " + name + " does not exist"));
    }

    public MySqlTable named(RelationName newName) {
        return new MySqlTable(newName, columns, key, engine, encoding, cascades, isVersioned);
    }

    public List<String> names() {
        return columns.stream().map(MySqlColumn::name).toList();
    }

    public Optional<MySqlColumn> column(String column) {
        return columns.stream().filter(each -> each.name().equals(column)).findFirst();
    }

    public Relation relation() {
        return relation(column -> column.inTable(name.name()));
    }

    /** With the types that its values have in Debezium's events. */
    public Relation relationInEvents() {
        return relation(column -> column.inEventsOf(name.name()));
    }

    private Relation relation(Function<MySqlColumn, Column> typed) {
        List<Integer> indexes = key.stream().map(names()::indexOf).toList();
        return new Relation(
                name,
                new Schema(
                        columns.stream().map(typed).toList(), key.isEmpty() ? Optional.empty() : Optional.of(indexes)));
    }

    /** The collations of the columns that do not sort by code point. Only a server can give their weights. */
    public Map<String, Collation> collations() {
        return columns.stream()
                .filter(column -> column.family().isText()
                        && !column.encoding().collation().endsWith("_bin"))
                .collect(Collectors.toMap(
                        MySqlColumn::name, column -> column.encoding().withoutWeights()));
    }

    /** @param logsCascades whether the server's log has the changes that foreign keys make */
    public List<Caveat> caveats(boolean logsCascades) {
        return Stream.concat(
                        columns.stream()
                                .filter(column -> column.family().isText()
                                        && column.encoding().isLoose())
                                .map(this::caveat),
                        cascades.stream().filter(unused -> !logsCascades).flatMap(this::caveats))
                .toList();
    }

    private Caveat caveat(MySqlColumn text) {
        String collation = text.encoding().collation();
        return new Caveat(
                Caveat.Hazard.LOOSE_TEXT,
                name,
                Set.of(text.name()),
                "the query compares or groups " + text.name() + ", whose collation "
                        + (collation.isEmpty() ? "" : collation + " ")
                        + "ignores case or accents, so its rows could differ from the server's");
    }

    /**
     * A cascade's caveats: one for the columns that it changes, and one for the whole table if it deletes rows or
     * changes keys.
     */
    private Stream<Caveat> caveats(Cascade cascade) {
        Stream<Set<String>> changed = cascade.updates() ? Stream.of(Set.copyOf(cascade.columns())) : Stream.empty();
        Stream<Set<String>> whole = cascade.displacesRows(key) ? Stream.of(Set.of()) : Stream.empty();
        return Stream.concat(whole, changed)
                .map(columns -> new Caveat(Caveat.Hazard.CASCADE, name, columns, cascade.cause()));
    }
}
