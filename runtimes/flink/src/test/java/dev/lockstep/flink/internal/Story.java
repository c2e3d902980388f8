package dev.lockstep.flink.internal;

import static java.util.stream.Collectors.joining;

import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.sql.internal.Flow;
import dev.lockstep.testing.CaseScript;
import dev.lockstep.testing.RandomStatements;
import dev.lockstep.testing.Tpch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A flow and a history of its tables: the case scripts, a random history and TPC-H, with their transactions in turns.
 *
 * @param views by name, in their order
 */
record Story(String tables, Map<String, String> views, String setup, List<String> transactions) {
    private static final Path SCRIPTS = Path.of("../../testing/system/src/test/resources");
    private static final Pattern TABLE = Pattern.compile("CREATE TABLE (\\w+)");

    /** The others need what only a live database tells: its catalog, its partitions or its DDL. */
    private static final String CASES = """
            default_replica_identity distinct_last_copy equal_values_different_bytes full_join_match_gone global_agg_empty
            join_both_sides_one_txn keyed_join_pairs large_txn ledger_never_unbalanced left_join_fk_to_null no_primary_key
            null_group_min_max primary_key_change self_join_row_touched_twice shop_revenue sum_back_to_null sum_past_int64
            toast_unchanged transient_division_by_zero truncate_mid_txn two_count_distinct union_all_same_table
            correlated_count_zero distinct_on_latest float_sum_retraction not_in_null postgres_expressions recursive_reach
            running_balance search_document set_operations topk_refill""";

    static Story of(long seed, int randomTransactions, List<Integer> tpchQueries, int tpchTransactions) {
        List<Story> parts = new ArrayList<>();
        Pattern.compile("\\s+").splitAsStream(CASES).forEach(name -> parts.add(ofCase(name, parts.size())));
        parts.add(random(seed, randomTransactions));
        parts.add(tpch(tpchQueries, tpchTransactions));

        Map<String, String> views = new LinkedHashMap<>();
        parts.forEach(part -> views.putAll(part.views));
        List<String> transactions = IntStream.range(0, Math.max(randomTransactions, tpchTransactions))
                .boxed()
                .flatMap(turn -> parts.stream()
                        .flatMap(part -> part.transactions.stream().skip(turn).limit(1)))
                .toList();
        return new Story(
                parts.stream().map(Story::tables).collect(joining()),
                views,
                parts.stream().map(Story::setup).collect(joining()),
                transactions);
    }

    /** Its tables get a number, since some cases choose the same names. */
    private static Story ofCase(String name, int number) {
        String text = read(SCRIPTS.resolve("cases/" + name + ".sql"));
        String names =
                TABLE.matcher(text).results().map(table -> table.group(1)).collect(joining("|"));
        CaseScript script = CaseScript.parse(text.replaceAll("\\b(" + names + ")\\b", "$1_" + number));
        return new Story(script.schema(), view(name, script.query()), script.setup(), script.transactions());
    }

    private static Story random(long seed, int count) {
        RandomStatements statements = new RandomStatements(new Random(seed));
        IntFunction<String> transaction =
                size -> Stream.generate(statements::next).limit(size).collect(joining(";", "", ";"));
        String schema = read(SCRIPTS.resolve("random/schema.sql"));
        String flow = read(SCRIPTS.resolve("random/views.sql")) + read(Path.of("src/test/resources/views.sql"));
        Map<String, String> views = new LinkedHashMap<>();
        Flow.parse(flow, "views.sql").views().forEach(view -> views.put(view.name(), view.sql() + ";\n"));
        return new Story(
                schema.replaceAll("INSERT .*", ""),
                views,
                schema + transaction.apply(30),
                IntStream.range(0, count)
                        .mapToObj(number -> transaction.apply(1 + number % 6) + "UPDATE clock SET ticks = ticks + 1")
                        .toList());
    }

    private static Story tpch(List<Integer> queries, int count) {
        Map<String, String> views = new LinkedHashMap<>();
        try {
            for (int query : queries) {
                views.putAll(view("q" + query, Tpch.query(query)));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new Story(
                Tpch.declarations(),
                views,
                "",
                IntStream.rangeClosed(1, count).mapToObj(Tpch::transaction).toList());
    }

    private static Map<String, String> view(String name, String query) {
        return Map.of(name, "CREATE MATERIALIZED VIEW " + name + " AS " + query + "\n;\n");
    }

    private static String read(Path file) {
        return Disk.attempt(file, () -> Files.readString(file));
    }

    String flow() {
        return flowOf(views.keySet());
    }

    /** All tables, so that the versions are the same, and some of the views. */
    String flowOf(Collection<String> names) {
        return tables + names.stream().map(views::get).collect(joining());
    }
}
