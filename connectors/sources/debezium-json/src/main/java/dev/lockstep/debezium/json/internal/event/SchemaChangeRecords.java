package dev.lockstep.debezium.json.internal.event;

import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.mysql.ddl.internal.MySqlStatement;
import dev.lockstep.mysql.ddl.internal.MySqlStatement.Effect;
import org.jspecify.annotations.Nullable;

/** Tells which schema change records of MySQL and MariaDB matter, and to which tables. */
public final class SchemaChangeRecords {
    private SchemaChangeRecords() {}

    /**
     * Parses a record's DDL, or gives null if it can change no row. The DDL of a snapshot only restates the schema, so of
     * that only CREATE TABLE matters, for its cascades and its decimal scales.
     */
    static @Nullable MySqlStatement read(String ddl, @Nullable String database, boolean isOfSnapshot) {
        MySqlStatement statement = MySqlStatement.of(ddl, database);
        boolean matters = statement.effect() == Effect.CREATION
                ? isOfSnapshot || !statement.addedCascades().isEmpty()
                : statement.effect() != Effect.NONE && !isOfSnapshot;
        return matters ? statement : null;
    }

    /** Compares names without their letter case, because a server may be set to ignore it. */
    public static boolean touches(MySqlStatement statement, RelationName table) {
        return statement.effectOn(table, true) != Effect.NONE;
    }
}
