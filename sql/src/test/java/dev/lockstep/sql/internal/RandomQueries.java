package dev.lockstep.sql.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Nests of joins, filters, groups and unions over tables.sql. All their columns are integers, and none can fail. */
final class RandomQueries {
    private static final Map<String, List<String>> TABLES = Map.of(
            "customers", List.of("id"),
            "orders", List.of("id", "customer_id"),
            "items", List.of("order_id", "line", "qty"),
            "visits", List.of("customer_id", "seconds"));
    private static final List<String> JOINS =
            List.of("JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN");

    private record Source(String sql, List<String> columns) {}

    private final Random random;
    private int aliases;

    RandomQueries(long seed) {
        random = new Random(seed);
    }

    String next() {
        return select(2, 1 + random.nextInt(4));
    }

    private String select(int depth, int width) {
        Source from = joins(depth, random.nextInt(depth == 2 ? 3 : 2));
        List<String> columns = from.columns();
        String where = random.nextInt(3) == 0 ? " WHERE " + condition(columns) : "";
        List<String> items =
                Stream.generate(() -> value(columns)).limit(width).collect(Collectors.toCollection(ArrayList::new));
        String grouping = "";
        if (random.nextInt(4) == 0) {
            List<String> groups = List.copyOf(items.subList(0, random.nextInt(width + 1)));
            for (int i = groups.size(); i < width; i++) {
                items.set(i, pick(List.of("count(", "count(DISTINCT ", "min(", "max(")) + items.get(i) + ")");
            }
            grouping = (groups.isEmpty() ? "" : " GROUP BY " + String.join(", ", groups))
                    + (random.nextInt(3) == 0 ? " HAVING " + condition(items) : "");
        }
        String list = IntStream.range(0, width)
                .mapToObj(i -> items.get(i) + " AS c" + i)
                .collect(Collectors.joining(", "));
        return "SELECT " + (random.nextInt(6) == 0 ? "DISTINCT " : "") + list + " FROM " + from.sql() + where + grouping
                + (random.nextInt(10) == 0 ? " UNION ALL " + select(0, width) : "");
    }

    private Source joins(int depth, int count) {
        if (count == 0) {
            return source(depth);
        }
        int onLeft = random.nextInt(count);
        Source left = joins(depth, onLeft);
        Source right = joins(depth, count - 1 - onLeft);
        List<String> columns =
                Stream.concat(left.columns().stream(), right.columns().stream()).toList();
        String kind = pick(JOINS);
        // PostgreSQL needs an equality for a full join.
        String on = (kind.startsWith("FULL") || random.nextInt(6) > 0)
                ? pick(left.columns()) + " = " + pick(right.columns())
                        + (random.nextInt(3) == 0 ? " AND " + condition(columns) : "")
                : condition(columns);
        return new Source("(" + left.sql() + " " + kind + " " + right.sql() + " ON " + on + ")", columns);
    }

    private Source source(int depth) {
        String alias = "t" + aliases++;
        String table = pick(List.copyOf(new TreeSet<>(TABLES.keySet())));
        boolean nested = depth > 0 && random.nextInt(3) == 0;
        List<String> columns = nested ? List.of("c0", "c1") : TABLES.get(table);
        return new Source(
                (nested ? "(" + select(depth - 1, 2) + ")" : table) + " " + alias,
                columns.stream().map(column -> alias + "." + column).toList());
    }

    private String value(List<String> columns) {
        String column = pick(columns);
        return switch (random.nextInt(14)) {
            case 0 -> "coalesce(" + column + ", 1)";
            case 1 -> "(" + column + " / 2)";
            case 2 -> column + "::bigint";
            case 3 -> "nullif(" + column + ", 1)";
            case 4 -> "1::int";
            default -> column;
        };
    }

    private String condition(List<String> columns) {
        return switch (random.nextInt(9)) {
            case 0 -> value(columns) + " IS NULL";
            case 1 -> value(columns) + " IS NOT NULL";
            case 2 -> value(columns) + " = " + random.nextInt(3);
            case 3 -> value(columns) + " <= " + value(columns);
            case 4 -> "(" + condition(columns) + " OR " + condition(columns) + ")";
            case 5 -> condition(columns) + " AND " + condition(columns);
            case 6 -> "NOT (" + condition(columns) + ")";
            default -> value(columns) + " = " + value(columns);
        };
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
