package dev.lockstep.postgres.source.internal.stream;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.util.Set;

/**
 * Hides table definitions from Debezium, so that it takes each table's columns from the log alone.
 *
 * <p>Otherwise it mixes in the catalog as it is now, which is wrong for changes made before an ALTER TABLE: it parses
 * old values by a column's new type. On meeting a new enum label it even adopts the catalog's column list, which has
 * the generated columns that the log lacks, and shifts every later value into its neighbour.
 */
final class TableMetadataHider {
    /** The look-ups whose third argument names a table. */
    private static final Set<String> LOOKUPS = Set.of("getTables", "getColumns", "getPrimaryKeys", "getIndexInfo");
    /** Longer than any name. */
    private static final String NO_TABLE = "-".repeat(64);

    private TableMetadataHider() {}

    static Connection on(Connection connection) {
        return Proxies.of(
                Connection.class,
                (self, method, arguments) -> method.getName().equals("getMetaData")
                        ? on(connection.getMetaData())
                        : Proxies.forward(connection, method, arguments));
    }

    private static DatabaseMetaData on(DatabaseMetaData metadata) {
        return Proxies.of(DatabaseMetaData.class, (self, method, arguments) -> {
            if (LOOKUPS.contains(method.getName())) {
                arguments[2] = NO_TABLE;
            }
            return Proxies.forward(metadata, method, arguments);
        });
    }
}
