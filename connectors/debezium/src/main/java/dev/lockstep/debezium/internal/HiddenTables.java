package dev.lockstep.debezium.internal;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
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
final class HiddenTables {
    /** The look-ups whose third argument names a table. */
    private static final Set<String> LOOKUPS = Set.of("getTables", "getColumns", "getPrimaryKeys", "getIndexInfo");
    /** Longer than any name. */
    private static final String NO_TABLE = "-".repeat(64);

    private HiddenTables() {}

    static Connection on(Connection connection) {
        return proxy(
                Connection.class,
                (self, method, arguments) -> method.getName().equals("getMetaData")
                        ? on(connection.getMetaData())
                        : forward(connection, method, arguments));
    }

    private static DatabaseMetaData on(DatabaseMetaData metadata) {
        return proxy(DatabaseMetaData.class, (self, method, arguments) -> {
            if (LOOKUPS.contains(method.getName())) {
                arguments[2] = NO_TABLE;
            }
            return forward(metadata, method, arguments);
        });
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(HiddenTables.class.getClassLoader(), new Class<?>[] {type}, handler));
    }

    private static Object forward(Object target, Method method, Object[] arguments) throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }
}
