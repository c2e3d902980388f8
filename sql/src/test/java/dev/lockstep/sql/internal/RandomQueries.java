package dev.lockstep.sql.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Nests of every kind of query over tables.sql. All their columns are integers, none can fail, and each has one right answer:
 * where rows are cut or numbered, those that tie are the same.
 */
public final class RandomQueries {
    private static final Map<String, List<String>> TABLES = new TreeMap<>(Map.of(
            "customers", List.of("id"),
            "orders", List.of("id", "customer_id"),
            "items", List.of("order_id", "line", "qty"),
            "visits", List.of("customer_id", "seconds")));
    private static final List<String> JOINS =
            List.of("JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN");
    private static final List<String> COMPARISONS = List.of("=", "=", "=", "<>", "<", "<=", ">", ">=");
    private static final int DEPTH = 2;
    private static final int MAX_LENGTH = 1200;

    private record Source(String sql, List<String> columns) {}

    private final Random random;
    private final RandomWindows windows;
    private final RandomLocaleQueries notes;
    private int aliases;
    private List<String> definitions = List.of();

    public RandomQueries(long seed) {
        random = new Random(seed);
        windows = new RandomWindows(random);
        notes = new RandomLocaleQueries(random);
    }

    /** A longer query tests nothing more, and may pass the limit on operators. */
    public String next() {
        return Stream.generate(this::ofAnyLength)
                .filter(query -> query.length() <= MAX_LENGTH)
                .findFirst()
                .orElseThrow();
    }

    private String ofAnyLength() {
        aliases = 0;
        definitions = List.of();
        if (oneIn(3)) {
            return notes.next();
        }
        String with = "";
        if (oneIn(5)) {
            with = oneIn(2) ? "WITH w AS (" + query(1, 2, List.of()) + ") " : recursion();
            definitions = List.of("w", "w", "w");
        }
        return with + query(with.isEmpty() ? DEPTH : 1, 1 + random.nextInt(3), List.of());
    }

    /** @param outer the columns of the queries around */
    private String query(int depth, int width, List<String> outer) {
        return switch (random.nextInt(14)) {
            case 0, 1 ->
                "(" + query(depth - 1, width, outer) + ") " + pick(List.of("UNION", "INTERSECT", "EXCEPT"))
                        + (oneIn(2) ? " ALL (" : " (") + query(depth - 1, width, outer) + ")";
            case 2, 3 -> select(depth, width, outer, "") + cut(width);
            case 4 -> firstOfEach(depth, width, outer);
            case 5, 6 ->
                depth < 1
                        ? select(depth, width, outer, "")
                        : windows.over("(" + query(depth - 1, 3, outer) + ")", alias(), width);
            default -> select(depth, width, outer, oneIn(6) ? "DISTINCT " : "");
        };
    }

    private String cut(int width) {
        List<String> positions = numbered("", 1, width);
        if (oneIn(4)) {
            return " ORDER BY " + windows.order(List.of(pick(positions))) + " FETCH FIRST " + random.nextInt(4)
                    + " ROWS WITH TIES";
        }
        return " ORDER BY " + windows.order(positions) + (oneIn(6) ? "" : " LIMIT " + random.nextInt(4))
                + (oneIn(3) ? " OFFSET " + random.nextInt(3) : "");
    }

    private String firstOfEach(int depth, int width, List<String> outer) {
        String alias = alias();
        List<String> columns = numbered(alias + ".c", 0, width);
        return "SELECT DISTINCT ON (%1$s) * FROM (%2$s) %3$s ORDER BY %1$s, %4$s"
                .formatted(pick(columns), select(depth, width, outer, ""), alias, windows.order(columns));
    }

    private String recursion() {
        Source edges = source(0, List.of());
        List<String> columns = concat(edges.columns, List.of("w.c0", "w.c1"));
        boolean all = oneIn(3);
        // Under UNION ALL a counter ends it, and under UNION the few values do.
        String step = "SELECT %s%s::bigint, %s FROM w %s %s ON w.c0 = %s WHERE %s"
                .formatted(
                        oneIn(8) ? "DISTINCT " : "",
                        value(0, edges.columns, List.of()),
                        all ? "w.c1 + 1" : value(0, columns, List.of()) + "::bigint",
                        oneIn(5) ? "LEFT JOIN" : "JOIN",
                        edges.sql,
                        pick(edges.columns),
                        (all ? "w.c1 < 3 AND " : "")
                                + (oneIn(2) ? "true" : "(" + condition(1, columns, List.of()) + ")"));
        return "WITH RECURSIVE w AS (SELECT c0::bigint, c1::bigint FROM (%s) base UNION %s%s) "
                .formatted(query(0, 2, List.of()), all ? "ALL " : "", step);
    }

    private String select(int depth, int width, List<String> outer, String quantifier) {
        Source from = joins(depth, depth < 0 ? 0 : random.nextInt(depth == DEPTH ? 3 : 2), outer);
        List<String> columns = from.columns;
        List<String> conjuncts = new ArrayList<>();
        if (!outer.isEmpty() && !oneIn(3)) {
            conjuncts.add(pick(columns) + " " + pick(COMPARISONS) + " " + pick(outer));
        }
        if (oneIn(2)) {
            conjuncts.add(condition(depth, columns, outer));
        }
        String where = conjuncts.isEmpty() ? "" : " WHERE " + String.join(" AND ", conjuncts);
        String grouping = "";
        if (oneIn(4)) {
            List<String> groups = Stream.generate(() -> pick(from.columns))
                    .limit(random.nextInt(3))
                    .distinct()
                    .toList();
            columns = concat(
                    groups, List.of(aggregate(depth, from.columns, outer), aggregate(depth, from.columns, outer)));
            grouping = " GROUP BY " + groupBy(groups) + (oneIn(3) ? " HAVING " + condition(depth, columns, outer) : "");
        }
        List<String> items = new ArrayList<>();
        while (items.size() < width) {
            items.add(value(depth, columns, outer) + " AS c" + items.size());
        }
        return "SELECT " + quantifier + String.join(", ", items) + " FROM " + from.sql + where + grouping;
    }

    private String groupBy(List<String> groups) {
        String list = String.join(", ", groups);
        return groups.isEmpty()
                ? "()"
                : pick(List.of("%s", "%s", "%s", "ROLLUP (%s)", "CUBE (%s)", "GROUPING SETS (%s, ())"))
                        .formatted(list);
    }

    /** Its argument reads a column of its own query, so it belongs there even within a subquery. */
    private String aggregate(int depth, List<String> columns, List<String> outer) {
        String argument = oneIn(4) ? pick(columns) + " + " + value(depth - 1, columns, outer) : pick(columns);
        String call = pick(List.of(
                        "count(%s)",
                        "count(DISTINCT %s)", "min(%s)", "max(%s)", "sum(%s)", "sum(DISTINCT %s)", "bool_or(%s > 1)"))
                .formatted(argument);
        return "(" + call + (oneIn(6) ? " FILTER (WHERE " + condition(0, columns, outer) + ")" : "") + ")::int";
    }

    private Source joins(int depth, int count, List<String> outer) {
        if (count == 0) {
            return source(depth, outer);
        }
        int onLeft = random.nextInt(count);
        Source left = joins(depth, onLeft, outer);
        String kind = pick(JOINS);
        boolean isFull = kind.startsWith("FULL");
        Source right = depth > 0 && !isFull && !kind.startsWith("RIGHT") && oneIn(3)
                ? subquery("LATERAL ", depth, concat(outer, left.columns))
                : joins(depth, count - 1 - onLeft, outer);
        List<String> columns = concat(left.columns, right.columns);
        String equality = pick(left.columns) + " = " + pick(right.columns);
        if (isFull) {
            // PostgreSQL needs an equality for a full join, and may fold one of a subquery's columns away.
            boolean isPlain = !(left.sql + right.sql).matches(".*(\\(|\\bw\\b).*");
            kind = isPlain ? kind : "LEFT JOIN";
        }
        String on = isFull || !oneIn(3)
                ? equality
                        + (oneIn(3)
                                ? " AND (" + condition(isFull ? 0 : depth, columns, isFull ? List.of() : outer) + ")"
                                : "")
                : oneIn(2) ? "true" : condition(depth, columns, outer);
        return new Source("(" + left.sql + " " + kind + " " + right.sql + " ON " + on + ")", columns);
    }

    private Source source(int depth, List<String> outer) {
        if (depth > 0 && oneIn(3)) {
            return subquery("", depth, outer);
        }
        String alias = alias();
        if (oneIn(8)) {
            return new Source("(" + notes.next() + ") " + alias, numbered(alias + ".c", 0, 2));
        } else if (oneIn(25)) {
            return new Source(
                    "(VALUES (1, 2), (1, 2), (NULL, %s)) %s (c0, c1)"
                            .formatted(outer.isEmpty() ? "0" : pick(outer), alias),
                    numbered(alias + ".c", 0, 2));
        }
        String table = pick(concat(List.copyOf(TABLES.keySet()), definitions));
        return new Source(
                table + " " + alias,
                TABLES.getOrDefault(table, List.of("c0", "c1")).stream()
                        .map(column -> alias + "." + column)
                        .toList());
    }

    private Source subquery(String prefix, int depth, List<String> outer) {
        String alias = alias();
        return new Source(prefix + "(" + query(depth - 1, 2, outer) + ") " + alias, numbered(alias + ".c", 0, 2));
    }

    private String value(int depth, List<String> columns, List<String> outer) {
        String column = !outer.isEmpty() && oneIn(6) ? pick(outer) : pick(columns);
        return switch (random.nextInt(depth > 0 ? 20 : 16)) {
            case 0 -> "coalesce(" + column + ", 1)";
            case 1 -> "(" + column + " / 2)";
            case 2 -> column + "::bigint";
            case 3 -> "nullif(" + column + ", 1)";
            case 4 -> "1::int";
            case 16, 17 -> scalar(depth, visible(columns, outer));
            case 18 -> "(" + condition(depth, columns, outer) + ")::int";
            case 19 ->
                "CASE WHEN " + condition(depth - 1, columns, outer) + " THEN " + scalar(depth, visible(columns, outer))
                        + " END";
            default -> column;
        };
    }

    /** An aggregate of a query around is hidden from subqueries, in whose FROM it would be refused. */
    private static List<String> visible(List<String> columns, List<String> outer) {
        return concat(outer, columns).stream()
                .filter(column -> !column.startsWith("("))
                .toList();
    }

    private String scalar(int depth, List<String> outer) {
        String alias = alias();
        return switch (random.nextInt(3)) {
            case 0 -> "(" + select(depth - 1, 1, outer, "") + " ORDER BY " + windows.order(List.of("1")) + " LIMIT 1)";
            case 1 ->
                "(SELECT %s FROM (%s) %s)"
                        .formatted(aggregate(0, List.of(alias + ".c0"), outer), query(depth - 1, 1, outer), alias);
            default ->
                "(SELECT %1$s.customer_id FROM orders %1$s WHERE %1$s.id = %2$s)"
                        .formatted(alias, outer.isEmpty() ? "1" : pick(outer));
        };
    }

    private String condition(int depth, List<String> columns, List<String> outer) {
        Supplier<String> value = () -> value(oneIn(2) ? depth : 0, columns, outer);
        Supplier<String> condition = () -> condition(oneIn(2) ? depth : 0, columns, outer);
        IntFunction<String> subquery =
                width -> "(" + query(depth - 1, width, oneIn(3) ? List.of() : visible(columns, outer)) + ")";
        String not = oneIn(2) ? "NOT " : "";
        return switch (random.nextInt(depth > 0 ? 15 : 9)) {
            case 0 -> value.get() + " IS " + not + "NULL";
            case 1 -> value.get() + " IS " + not + "DISTINCT FROM " + value.get();
            case 2 -> value.get() + " = " + random.nextInt(3);
            case 3 -> condition.get() + " OR " + condition.get();
            case 4 -> condition.get() + " AND " + condition.get();
            case 5 -> "NOT " + condition.get();
            case 9, 10 -> not + "EXISTS " + subquery.apply(1);
            case 11 -> value.get() + " " + not + "IN " + subquery.apply(1);
            case 12 -> value.get() + " " + pick(COMPARISONS) + (oneIn(2) ? " ANY " : " ALL ") + subquery.apply(1);
            case 13 ->
                "(" + value.get() + ", " + value.get() + ") " + (oneIn(3) ? pick(COMPARISONS) + " ALL " : not + "IN ")
                        + subquery.apply(2);
            case 14 -> value.get() + " " + pick(COMPARISONS) + " " + scalar(depth, List.of());
            default -> value.get() + " " + pick(COMPARISONS) + " " + value.get();
        };
    }

    private String alias() {
        return "t" + aliases++;
    }

    public static List<String> numbered(String prefix, int first, int count) {
        return IntStream.range(first, first + count).mapToObj(i -> prefix + i).toList();
    }

    private static List<String> concat(List<String> some, List<String> others) {
        return Stream.concat(some.stream(), others.stream()).toList();
    }

    private boolean oneIn(int chances) {
        return random.nextInt(chances) == 0;
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
