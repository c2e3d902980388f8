package dev.lockstep.sql.internal;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Window functions over a subquery of three columns. Those that can tell peers apart share an order on all three. */
record RandomWindows(Random random) {
    private static final List<String> AGGREGATES = List.of(
            "count(*)",
            "count(%s)",
            "sum(%s)",
            "min(%s)",
            "max(%s)",
            "sum(%s) FILTER (WHERE %1$s > 1)",
            "bool_and(%s > 0)");
    private static final List<String> OF_ORDERED_ROWS = List.of(
            "row_number()",
            "ntile(3)",
            "lag(%s)",
            "lead(%s)",
            "lag(%s, 2, 7)",
            "lead(%s, -1)",
            "first_value(%s)",
            "last_value(%s)",
            "nth_value(%s, 2)");
    private static final List<String> EDGES =
            List.of("UNBOUNDED PRECEDING", "%d PRECEDING", "CURRENT ROW", "%d FOLLOWING", "UNBOUNDED FOLLOWING");

    String over(String subquery, String alias, int width) {
        List<String> columns = RandomQueries.numbered(alias + ".c", 0, 3);
        String exact = partition(columns) + "ORDER BY " + order(columns);
        if (random.nextInt(4) == 0) {
            String rank = pick(List.of(
                            "row_number() OVER (" + exact + ")", "rank() OVER (%s)", "dense_rank() OVER (%s)"))
                    .formatted(loose(columns));
            return "SELECT %s FROM (SELECT %s c0, %s c1, %s c2, %s r FROM %s %s) ranked WHERE r %s %d"
                    .formatted(
                            String.join(", ", RandomQueries.numbered("c", 0, width)),
                            pick(columns),
                            random.nextBoolean() ? rank : pick(columns),
                            pick(columns),
                            rank,
                            subquery,
                            alias,
                            pick(List.of("<=", "<", "=", ">")),
                            random.nextInt(4));
        }
        List<String> items = new ArrayList<>();
        while (items.size() < width) {
            items.add((items.isEmpty() || random.nextInt(3) > 0 ? "(" + call(columns, exact) + ")::int" : pick(columns))
                    + " AS c" + items.size());
        }
        return "SELECT " + String.join(", ", items) + " FROM " + subquery + " " + alias;
    }

    private String call(List<String> columns, String exact) {
        String aggregate = pick(AGGREGATES).formatted(pick(columns));
        return switch (random.nextInt(8)) {
            case 0, 1 -> aggregate + " OVER (" + exact + frame("ROWS") + ")";
            case 2, 3 ->
                pick(OF_ORDERED_ROWS).formatted(pick(columns)) + " OVER (" + exact
                        + frame(pick(List.of("ROWS", "GROUPS"))) + ")";
            case 4 ->
                pick(List.of("rank()", "dense_rank()", "100 * percent_rank()", "100 * cume_dist()")) + " OVER ("
                        + loose(columns) + ")";
            case 5 -> aggregate + " OVER (" + partition(columns) + ")";
            default -> aggregate + " OVER (" + loose(columns) + frame(pick(List.of("RANGE", "GROUPS"))) + ")";
        };
    }

    private String loose(List<String> columns) {
        return partition(columns) + "ORDER BY " + order(List.of(pick(columns)));
    }

    private String partition(List<String> columns) {
        return random.nextBoolean() ? "" : "PARTITION BY " + pick(columns) + " ";
    }

    private String frame(String unit) {
        int start = random.nextInt(4);
        int end = Math.max(1, start + random.nextInt(5 - start));
        return random.nextInt(5) == 0
                ? ""
                : " " + unit + " BETWEEN " + EDGES.get(start).formatted(random.nextInt(3)) + " AND "
                        + EDGES.get(end).formatted(random.nextInt(3));
    }

    /** All of some keys, in any order and any directions. */
    String order(List<String> keys) {
        List<String> shuffled = new ArrayList<>(keys);
        Collections.shuffle(shuffled, random);
        shuffled.replaceAll(key -> key + pick(List.of("", "", " DESC", " NULLS FIRST", " DESC NULLS LAST")));
        return String.join(", ", shuffled);
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
