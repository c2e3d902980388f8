package dev.lockstep.core.plan;

import dev.lockstep.format.Row;

/** A table, a view or another plan, as one plan reads it. Names are taken as they are, with their case. */
public final class Table {
    private final String source;
    private final String alias;

    Table(String source, String alias) {
        this.source = source;
        this.alias = alias;
    }

    public static Table named(String name) {
        return new Table(Sql.name(name), name);
    }

    public static Table named(String schema, String name) {
        return new Table(Sql.name(schema) + "." + Sql.name(name), name);
    }

    /** The same rows under another name, to join them with themselves. */
    public Table as(String newAlias) {
        return new Table(source, newAlias);
    }

    /** {@code T} is the class of the column's values, as in {@link Row}. */
    public <T> Value<T> column(String name) {
        return new Value<>(Sql.name(alias) + "." + Sql.name(name), name);
    }

    String sql() {
        return source + " AS " + Sql.name(alias);
    }
}
