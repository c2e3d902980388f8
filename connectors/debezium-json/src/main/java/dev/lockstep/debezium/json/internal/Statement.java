package dev.lockstep.debezium.json.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.mysql.Words;
import dev.lockstep.format.internal.type.RelationName;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * DDL in a schema change record of MySQL's that changes the rows of tables, and for which no event may come.
 *
 * @param database one whose tables are all affected
 */
record Statement(
        Effect effect, List<RelationName> tables, @Nullable String database) {
    enum Effect {
        TRUNCATION("truncated"),
        DROP("dropped"),
        RENAMING("renamed, or swapped with another"),
        PARTITIONING("changed by a statement on its partitions");

        private final String participle;

        Effect(String participle) {
            this.participle = participle;
        }
    }

    /** Null for any other DDL. */
    static @Nullable Statement of(String ddl, @Nullable String database) {
        try {
            return read(Words.of(ddl), database);
        } catch (LockstepException e) {
            throw ErrorCode.EVENT_MALFORMED.error("the statement in ddl cannot be read: " + e.getMessage(), e);
        }
    }

    private static @Nullable Statement read(Words words, @Nullable String database) {
        if (words.take("truncate table", "truncate")) {
            return new Statement(Effect.TRUNCATION, List.of(takeTable(words, database)), null);
        } else if (words.take("create or replace table")) {
            return new Statement(Effect.DROP, List.of(takeTable(words, database)), null);
        } else if (words.take("drop table", "drop tables")) {
            return new Statement(
                    Effect.DROP,
                    words.items().stream()
                            .map(item -> takeTable(item, database))
                            .toList(),
                    null);
        } else if (words.take(
                "drop database", "drop schema", "create or replace database", "create or replace schema")) {
            words.take("if exists");
            return new Statement(Effect.DROP, List.of(), words.name());
        } else if (words.take("rename table", "rename tables")) {
            List<RelationName> tables = new ArrayList<>();
            for (Words pair : words.items()) {
                tables.add(takeTable(pair, database));
                pair.after("to").ifPresent(target -> tables.add(takeTable(target, database)));
            }
            return new Statement(Effect.RENAMING, tables, null);
        }
        return words.take("alter table", "alter online table", "alter ignore table")
                ? alteration(words, database)
                : null;
    }

    private static @Nullable Statement alteration(Words words, @Nullable String database) {
        List<RelationName> tables = new ArrayList<>(List.of(takeTable(words, database)));
        for (Words action : words.items()) {
            if (action.has(
                    "truncate partition",
                    "drop partition",
                    "exchange partition",
                    "convert partition",
                    "convert table")) {
                action.after("with table", "to table", "convert table")
                        .ifPresent(other -> tables.add(takeTable(other, database)));
                return new Statement(Effect.PARTITIONING, tables, null);
            }
            if (!action.at("rename column", "rename index", "rename key")
                    && action.take("rename to", "rename as", "rename")) {
                tables.add(takeTable(action, database));
                return new Statement(Effect.RENAMING, tables, null);
            }
        }
        return null;
    }

    private static RelationName takeTable(Words words, @Nullable String database) {
        words.take("if exists");
        return words.relationName(database);
    }

    /** Whether it leaves its tables without rows, so that the events after it tell all. */
    boolean empties() {
        return effect == Effect.TRUNCATION || effect == Effect.DROP;
    }

    /** A server may ignore the letter case of names. One without a schema stands for its namesakes in all. */
    boolean affects(RelationName table) {
        return database == null
                ? tables.stream()
                        .anyMatch(named -> named.name().equalsIgnoreCase(table.name()) && isIn(table, named.schema()))
                : isIn(table, database);
    }

    private static boolean isIn(RelationName table, @Nullable String schema) {
        return schema == null || table.schema() == null || schema.equalsIgnoreCase(table.schema());
    }

    LockstepException loss() {
        return ErrorCode.SCHEMA_CHANGED.error(
                "the table was " + effect.participle + ", and no event carries the rows that this changed");
    }
}
