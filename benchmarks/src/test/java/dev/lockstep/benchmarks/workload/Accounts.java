package dev.lockstep.benchmarks.workload;

import dev.lockstep.benchmarks.workload.Table.Column;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;

/** A small workload for tests: at scale factor 1, three branches that never change and 2,000 accounts that do. */
public final class Accounts {
    static final Table BRANCH = new Table(
            "branch",
            List.of(new Column("id", "bigint")),
            List.of("id"),
            scaleFactor -> LongStream.rangeClosed(1, 3).mapToObj(id -> Map.of("id", id)),
            Optional.empty());

    static final Table ACCOUNT = new Table(
            "account",
            List.of(new Column("id", "bigint"), new Column("balance", "numeric(12,2)"), new Column("opened", "date")),
            List.of("id"),
            scaleFactor ->
                    LongStream.rangeClosed(1, Math.round(2_000 * scaleFactor)).mapToObj(Accounts::account),
            Optional.of((row, random) -> row.put("balance", BigDecimal.valueOf(random.nextInt(1_000), 2))));

    public static final Query TOTALS = new Query(
            "totals",
            List.of(BRANCH, ACCOUNT),
            "SELECT id, AVG(balance) AS mean FROM branch JOIN account USING (id) GROUP BY id",
            List.of("id"),
            Set.of("mean"));

    private Accounts() {}

    private static Map<String, Object> account(long id) {
        Map<String, Object> row = new LinkedHashMap<>();
        row.put("id", id);
        row.put("balance", new BigDecimal("10.50"));
        row.put("opened", LocalDate.of(1995, 3, 15));
        return row;
    }
}
