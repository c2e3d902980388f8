package dev.lockstep.core.plan;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.Stream;

/** A plan before it has chosen its columns. It is immutable. Joins come first, then conditions, then grouping, in whatever order they are given. */
public final class Rows {
    private final String from;
    private final List<Value<Boolean>> conditions;
    private final List<Value<?>> groups;
    private final List<Value<Boolean>> groupConditions;

    Rows(String from, List<Value<Boolean>> conditions, List<Value<?>> groups, List<Value<Boolean>> groupConditions) {
        this.from = from;
        this.conditions = conditions;
        this.groups = groups;
        this.groupConditions = groupConditions;
    }

    public Rows join(Table table, Value<Boolean> on) {
        return joined("JOIN", table, on);
    }

    public Rows leftJoin(Table table, Value<Boolean> on) {
        return joined("LEFT JOIN", table, on);
    }

    public Rows fullJoin(Table table, Value<Boolean> on) {
        return joined("FULL JOIN", table, on);
    }

    private Rows joined(String kind, Table table, Value<Boolean> on) {
        return new Rows(from + " " + kind + " " + table.sql() + " ON " + on.sql(), conditions, groups, groupConditions);
    }

    public Rows where(Value<Boolean> condition) {
        return new Rows(from, plus(conditions, List.of(condition)), groups, groupConditions);
    }

    public Rows groupBy(Value<?>... values) {
        return new Rows(from, conditions, plus(groups, List.of(values)), groupConditions);
    }

    public Rows having(Value<Boolean> condition) {
        return new Rows(from, conditions, groups, plus(groupConditions, List.of(condition)));
    }

    public Plan select(Value<?>... columns) {
        return selected("SELECT ", columns);
    }

    public Plan selectDistinct(Value<?>... columns) {
        return selected("SELECT DISTINCT ", columns);
    }

    private Plan selected(String start, Value<?>... columns) {
        return new Plan(Stream.of(columns).map(Value::selected).collect(joining(", ", start, " FROM " + from))
                + clause(" WHERE ", " AND ", conditions)
                + clause(" GROUP BY ", ", ", groups)
                + clause(" HAVING ", " AND ", groupConditions));
    }

    private static String clause(String keyword, String separator, List<? extends Value<?>> values) {
        return values.isEmpty() ? "" : values.stream().map(Value::sql).collect(joining(separator, keyword, ""));
    }

    private static <T> List<T> plus(List<T> some, List<T> more) {
        return Stream.concat(some.stream(), more.stream()).toList();
    }
}
