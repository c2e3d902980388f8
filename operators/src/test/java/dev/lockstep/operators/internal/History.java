package dev.lockstep.operators.internal;

import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.row.ByteKey;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.plan.internal.ClockRelation;
import dev.lockstep.plan.internal.Query;
import dev.lockstep.sql.internal.DatabaseLocale;
import dev.lockstep.sql.internal.Scripts;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/**
 * A seeded series of states of five tables, each in a schema of its own, so that PostgreSQL can answer a query at every
 * revision. Values come from small sets and are often null, which makes rows meet, tie and repeat. The time moves on too.
 */
final class History {
    static final int REVISIONS = 10;

    private static final List<String> SMALL = List.of("0", "1", "1", "2", "3", "4");
    private static final List<String> SMALL_OR_NULL = List.of("0", "1", "1", "2", "3", "4", "NULL");
    private static final List<String> WORDS = List.of("'new'", "'paid'", "'north'", "'Ann'", "''");
    private static final List<String> WORDS_OR_NULL = List.of("'new'", "'north'", "'north'", "'Ann'", "NULL");
    private static final List<String> AMOUNTS = List.of("0.00", "2.50", "2.50", "-1.25", "3.00", "100.01", "NULL");
    private static final List<String> DAYS =
            List.of("'2024-01-30'", "'2024-01-31'", "'2024-02-01'", "'2024-02-03'", "'2024-02-29'", "NULL");

    private static final List<String> CODES = List.of("'a'", "'B'", "'a b'", "'Ä'", "'ab'", "NULL");

    /** Around the changes of the clocks in {@link DatabaseLocale#ZONES}. */
    static final List<String> MOMENTS = List.of(
            "'2024-03-30 01:30'",
            "'2024-03-30 02:10'",
            "'2024-03-31 00:45'",
            "'2024-03-31 02:30'",
            "'2024-03-31 22:30'",
            "'2024-04-01 00:40'",
            "'2024-04-01 01:05'",
            "'2024-03-10 05:00'",
            "'2024-04-06 14:50'",
            "'2024-10-26 00:20'",
            "'2024-10-27 00:30'",
            "'2024-10-27 01:10'",
            "'2024-10-27 02:30'",
            "'2024-11-03 05:30'",
            "'2024-01-31 23:30'",
            "NULL");

    /** The values of each column, of which the first so many are the key. */
    private record Table(String name, int keyColumns, List<List<String>> columns) {}

    private static final List<Table> TABLES = List.of(
            new Table("customers", 1, List.of(SMALL, WORDS, WORDS_OR_NULL)),
            new Table(
                    "orders",
                    1,
                    List.of(List.of("0", "1", "2", "3", "4", "5", "6", "7"), SMALL_OR_NULL, WORDS, AMOUNTS, DAYS)),
            new Table("items", 2, List.of(SMALL, List.of("1", "2", "3"), SMALL, AMOUNTS)),
            new Table("visits", 0, List.of(SMALL_OR_NULL, WORDS_OR_NULL, SMALL_OR_NULL)),
            new Table(
                    "notes",
                    1,
                    List.of(
                            List.of("0", "1", "2", "3", "4", "5", "6", "7"),
                            Scripts.TEXTS,
                            CODES,
                            Scripts.TEXTS,
                            Scripts.TEXTS,
                            Scripts.TEXTS,
                            MOMENTS,
                            MOMENTS,
                            MOMENTS)));

    private final Oracle postgres;
    private final int seed;
    private final Random random;
    private final List<Instant> times = new ArrayList<>();
    private final Map<String, List<Change>> rows = new HashMap<>();

    /** A history with an odd seed starts without rows. */
    History(Oracle postgres, int seed) throws SQLException {
        this.postgres = postgres;
        this.seed = seed;
        this.random = new Random(seed);
        Map<Table, List<List<String>>> contents = new HashMap<>();
        Instant time = Instant.parse("2024-01-30T12:00:00Z");
        for (int revision = 0; revision < REVISIONS; revision++) {
            StringBuilder script = new StringBuilder(
                    "CREATE SCHEMA %1$s; SET search_path = %1$s, public;".formatted(schema(revision)));
            for (Table table : TABLES) {
                List<List<String>> content = contents.computeIfAbsent(table, unused -> new ArrayList<>());
                change(
                        table,
                        content,
                        revision == 0 && seed % 2 == 1 ? 0 : revision < 2 ? 7 : Math.max(0, random.nextInt(6) - 2));
                script.append("CREATE TABLE %1$s (LIKE public.%1$s INCLUDING ALL);".formatted(table.name));
                content.forEach(row ->
                        script.append("INSERT INTO %s VALUES (%s);".formatted(table.name, String.join(", ", row))));
                script.append("ANALYZE ").append(table.name).append(';');
            }
            postgres.execute(script + "RESET search_path");
            times.add(time);
            time = time.plus(Duration.ofHours(12L * random.nextInt(4)));
        }
    }

    private void change(Table table, List<List<String>> content, int changes) {
        if (changes > 0 && random.nextInt(25) == 0) {
            content.clear();
            return;
        }
        for (int i = 0; i < changes; i++) {
            List<String> row = table.columns.stream()
                    .map(values -> values.get(random.nextInt(values.size())))
                    .toList();
            int choice = content.isEmpty() ? -1 : random.nextInt(12);
            if (choice >= 0 && choice < content.size() && random.nextBoolean()) {
                content.remove(choice);
            } else if (table.keyColumns == 0) {
                content.add(choice >= 0 && choice < content.size() ? content.get(choice) : row);
            } else {
                content.removeIf(old -> old.subList(0, table.keyColumns).equals(row.subList(0, table.keyColumns)));
                content.add(row);
            }
        }
    }

    Oracle postgres() {
        return postgres;
    }

    private String schema(int revision) {
        return "history" + seed + "_" + revision;
    }

    /** The rows of each revision, up to the first that fails, and then its error. */
    record Results(List<List<String>> revisions, boolean fails) {}

    Results expected(String query, Schema schema) throws SQLException {
        List<List<String>> revisions = new ArrayList<>();
        try {
            for (int revision = 0; revision < REVISIONS; revision++) {
                postgres.execute("SET search_path = " + schema(revision) + ", public");
                String now = "('" + times.get(revision) + "'::timestamptz)";
                String timed = query.replace("now()", now)
                        .replace("current_date", now + "::date")
                        .replace("localtimestamp", now + "::timestamp");
                revisions.add(postgres.sortedRows(schema, "(" + timed + ") v"));
            }
            return new Results(revisions, false);
        } catch (SQLException e) {
            if (!e.getSQLState().matches("2[12]...")) {
                throw e;
            }
            return new Results(revisions, true);
        } finally {
            postgres.execute("RESET search_path");
        }
    }

    /** The backfill goes in steps, and the later revisions in runs, of sizes that follow from a seed. */
    Results actual(Query query, long paceSeed) {
        Random pace = new Random(paceSeed);
        List<List<String>> revisions = new ArrayList<>();
        try (Execution execution = new Execution(query)) {
            execution.lookUpIn(this::rowsAt);
            revisions.add(execution.backfill(table -> rowsAt(table, 0), 1 + pace.nextInt(5)));
            while (revisions.size() < REVISIONS) {
                execution.maintain(
                        revisions.size(),
                        Math.min(REVISIONS - 1, revisions.size() + pace.nextInt(4)),
                        this::changes,
                        revisions);
            }
            return new Results(revisions, false);
        } catch (LockstepException e) {
            if (e.code().errorClass() != ErrorClass.BAD_DATA) {
                throw e;
            }
            return new Results(revisions, true);
        }
    }

    private List<Change> rowsAt(Relation table, int revision) {
        if (table.equals(ClockRelation.RELATION)) {
            return List.of(Change.of(ClockRelation.rowAt(times.get(revision)), 1));
        }
        String name = table.name().name();
        String qualified =
                (TABLES.stream().anyMatch(changing -> changing.name.equals(name)) ? schema(revision) : "public") + "."
                        + name;
        return rows.computeIfAbsent(qualified, unused -> postgres.rowsOf(qualified, table.schema()));
    }

    /** Rows come and go in any order, as they do in a table's log. */
    private List<Change> changes(Relation table, int revision) {
        Map<ByteKey, Long> weights = new TreeMap<>();
        rowsAt(table, revision - 1).forEach(row -> weights.merge(new ByteKey(row.after()), -1L, Long::sum));
        rowsAt(table, revision).forEach(row -> weights.merge(new ByteKey(row.after()), 1L, Long::sum));
        return weights.entrySet().stream()
                .filter(row -> row.getValue() != 0)
                .map(row -> Change.of(row.getKey().bytes(), row.getValue()))
                .toList();
    }
}
