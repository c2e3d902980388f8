package dev.lockstep.testing;

import java.util.Random;

/** Seeded writes to the tables of {@code random/schema.sql}, over so few values that they collide all the time. */
public record RandomStatements(Random random) {
    public String next() {
        return switch (random.nextInt(17)) {
            case 0, 1, 2 ->
                "INSERT INTO a VALUES (%d, %s, %s, %s, %s, %s) ON CONFLICT DO NOTHING"
                        .formatted(id(), small(), small(), numeric(), text(), dyadic());
            case 3, 4, 5 ->
                "INSERT INTO b VALUES (%d, %s, %s, %s, %s, %s) ON CONFLICT DO NOTHING"
                        .formatted(
                                id(), pick(id(), id(), "NULL"), small(), large(), pick("true", "false", "NULL"), day());
            case 6, 7 ->
                "INSERT INTO c SELECT %s, %s, %s FROM generate_series(1, %d)"
                        .formatted(small(), text(), price(), 1 + random.nextInt(2));
            case 8 -> "UPDATE a SET k = %s, n = %s WHERE id %% 3 = %d".formatted(small(), numeric(), random.nextInt(3));
            case 9 -> "UPDATE a SET x = %s, s = %s, f = %s WHERE id = %d".formatted(small(), text(), dyadic(), id());
            case 10 ->
                "UPDATE a SET id = %1$d WHERE id = %2$d AND NOT EXISTS (SELECT FROM a WHERE id = %1$d)"
                        .formatted(id(), id());
            case 11 ->
                "UPDATE b SET k = %s, a_id = %d, flag = NOT flag WHERE id %% 4 = %d"
                        .formatted(small(), id(), random.nextInt(4));
            case 12 -> "UPDATE c SET k = %s WHERE s IS NOT DISTINCT FROM %s".formatted(small(), text());
            case 13 -> "DELETE FROM a WHERE id = %d OR k = %s".formatted(id(), pick(small(), "NULL"));
            case 14 -> "DELETE FROM b WHERE id = %d OR k = %s".formatted(id(), pick(small(), "NULL"));
            case 15 ->
                "DELETE FROM c WHERE ctid IN (SELECT ctid FROM c ORDER BY ctid LIMIT %d)".formatted(random.nextInt(4));
            default -> random.nextInt(5) == 0 ? "TRUNCATE " + pick("a", "b", "c") : "UPDATE b SET big = big";
        };
    }

    private int id() {
        return random.nextInt(12);
    }

    private String small() {
        return pick("NULL", -1, 0, 1, 1, 2, 3);
    }

    private String large() {
        return pick("NULL", 7, -40, Long.MAX_VALUE, Long.MAX_VALUE - 1, -Long.MAX_VALUE);
    }

    private String numeric() {
        return pick(
                "NULL",
                "2.5",
                "2.50",
                "0",
                "-0.125",
                "7",
                "99999999999999999.99",
                "-1234567890123456789012.3",
                "1e-20");
    }

    private String price() {
        return pick("NULL", "0.10", "19.99", "-5", "99999999.99", "0.10", "3", "'NaN'");
    }

    /** Floats whose sums are exact in any order, since PostgreSQL's depend on the order. */
    private String dyadic() {
        return pick("NULL", "0", "'-0'", "0.5", "-2.25", "1024", "3", "'Infinity'", "'NaN'");
    }

    private String text() {
        return pick("NULL", "''", "'a'", "'ab'", "'B'", "'é'", "'50%'");
    }

    private String day() {
        return pick("NULL", "'2024-02-29'", "'1969-12-31'", "'2024-03-01'");
    }

    private String pick(Object... choices) {
        return choices[random.nextInt(choices.length)].toString();
    }
}
