package dev.lockstep.postgres.source.internal.catalog;

import dev.lockstep.postgres.source.internal.server.PostgresSession;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongFunction;

/**
 * The columns of a table, the tables of a schema or the schemas: who has which name now, and who has had which.
 *
 * @param names the present name of a number that still exists
 * @param holders the number that has a name now
 */
record NameScope(NameHistory history, LongFunction<Optional<String>> names, Function<String, Optional<Long>> holders) {
    /** A table that has left the schema gets a name that none in it can have, since that is too long. */
    private static final String TABLE_NAME = """
            SELECT CASE relnamespace WHEN ?::oid THEN relname::text ELSE lpad(relnamespace::text, 64) || relname END
            FROM pg_class WHERE oid = ?::oid AND relkind IN ('r', 'p')""";

    private static final String TABLE_HOLDER =
            "SELECT oid FROM pg_class WHERE relnamespace = ?::oid AND relname = ?::name AND relkind IN ('r', 'p')";

    static NameScope ofColumns(PostgresSession session, TableDefinition table) {
        return new NameScope(
                new NameHistory(session, NameHistory.Catalog.COLUMNS, table.oid()),
                number -> table.attribute((int) number).map(TableDefinition.Attribute::name),
                name -> table.attribute(name).map(attribute -> (long) attribute.number()));
    }

    /** A dropped table's columns, each of which counts as having the one of its names that the table in its place has too. */
    static NameScope ofDroppedColumns(PostgresSession session, long dropped, TableDefinition successor) {
        NameHistory history = new NameHistory(session, NameHistory.Catalog.COLUMNS, dropped);
        return new NameScope(
                history,
                number -> Optional.of(history.namesOf(number).stream()
                                .filter(name -> successor.attribute(name).isPresent())
                                .toList())
                        .filter(shared -> shared.size() == 1)
                        .map(shared -> shared.get(0)),
                name -> Optional.empty());
    }

    static NameScope ofTables(PostgresSession session, long schema) {
        return new NameScope(
                new NameHistory(session, NameHistory.Catalog.TABLES, schema),
                oid -> any(session.query(TABLE_NAME, row -> row.getString(1), schema, oid)),
                name -> any(session.query(TABLE_HOLDER, row -> row.getLong(1), schema, name)));
    }

    static NameScope ofSchemas(PostgresSession session) {
        return new NameScope(
                new NameHistory(session, NameHistory.Catalog.SCHEMAS, 0),
                oid -> any(session.query(
                        "SELECT nspname FROM pg_namespace WHERE oid = ?::oid", row -> row.getString(1), oid)),
                name -> any(session.query(
                        "SELECT oid FROM pg_namespace WHERE nspname = ?::name", row -> row.getLong(1), name)));
    }

    private static <T> Optional<T> any(List<T> rows) {
        return rows.stream().findAny();
    }

    Optional<String> nameOf(long number) {
        return number > NameTrail.NOBODY ? names.apply(number) : Optional.empty();
    }

    Optional<Long> holderOf(String name) {
        return holders.apply(name);
    }

    boolean exists(long number) {
        return nameOf(number).isPresent();
    }
}
