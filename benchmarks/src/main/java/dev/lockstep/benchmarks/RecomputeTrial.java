package dev.lockstep.benchmarks;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import dev.lockstep.benchmarks.Contest.Dropouts;
import dev.lockstep.benchmarks.Contest.Entrant;
import dev.lockstep.benchmarks.engine.LockstepStore;
import dev.lockstep.benchmarks.workload.Input;
import dev.lockstep.benchmarks.workload.Inputs;
import dev.lockstep.benchmarks.workload.Query;
import dev.lockstep.benchmarks.workload.Table;
import dev.lockstep.benchmarks.workload.TpchQueries;
import dev.lockstep.testing.ScratchPostgres;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Reader;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.postgresql.PGConnection;

/** What one transaction costs beside computing a view anew, and what reading its JSON costs beside a general parser. */
record RecomputeTrial(Bench bench) {
    private static final int TIMINGS = 5;

    List<Finding> hold() throws IOException {
        List<Finding> findings = new ArrayList<>();
        try (ScratchPostgres server = ScratchPostgres.start(
                        Map.of("max_parallel_workers_per_gather", "0", "shared_buffers", "1GB", "jit", "off"));
                Connection postgres = server.createDatabase().connect();
                Connection duckdb = DriverManager.getConnection("jdbc:duckdb:")) {
            execute(duckdb, "SET threads = 1");
            Path folder = bench.newFolder("recompute");
            for (Table table : TpchQueries.Q3.tables()) {
                load(table, folder.resolve(table.name() + ".csv"), postgres, duckdb);
            }
            for (Query query : TpchQueries.HEADLINE) {
                Standings ours = bench.hold(
                        query, List.of(new Entrant(bench.lockstep(), bench.lastingInputs(query))), Dropouts.FAIL);
                execute(postgres, "CREATE MATERIALIZED VIEW " + query.name() + " AS " + query.sql());
                findings.add(Finding.noted(
                        query.name() + ": microseconds of CPU for one transaction",
                        1e6
                                * ours.scores().get(0).netCpuSeconds()
                                / (double) ours.input().transactions()));
                findings.add(Finding.noted(
                        query.name() + ": microseconds for PostgreSQL's REFRESH",
                        micros(postgres, "REFRESH MATERIALIZED VIEW " + query.name())));
                findings.add(Finding.noted(
                        query.name() + ": microseconds for DuckDB's recompute",
                        micros(duckdb, "CREATE OR REPLACE TABLE anew AS " + query.sql())));
            }
        } catch (SQLException e) {
            throw new IOException(e.getMessage(), e);
        }
        findings.add(
                Finding.noted("JSON lines checked per CPU second, over Jackson's bare tokens", scanningOverJackson()));
        return findings;
    }

    private void load(Table table, Path file, Connection postgres, Connection duckdb) throws IOException, SQLException {
        try (Stream<Map<String, Object>> rows = table.rows().apply(bench.scaleFactor());
                PrintWriter csv = new PrintWriter(Files.newBufferedWriter(file))) {
            rows.forEach(row -> csv.println(
                    row.values().stream().map(value -> "\"" + value + '"').collect(joining(","))));
        }
        String create = "CREATE TABLE %s (%s)".formatted(table.name(), table.definition());
        execute(postgres, create);
        try (Reader csv = Files.newBufferedReader(file)) {
            postgres.unwrap(PGConnection.class)
                    .getCopyAPI()
                    .copyIn("COPY " + table.name() + " FROM STDIN (FORMAT csv)", csv);
        }
        execute(postgres, "VACUUM ANALYZE " + table.name());
        execute(duckdb, create);
        execute(
                duckdb,
                "COPY %s FROM '%s' (HEADER false)"
                        .formatted(table.name(), file.toString().replace("'", "''")));
    }

    private static double micros(Connection database, String sql) throws SQLException {
        long[] nanos = new long[TIMINGS];
        for (int run = 0; run < TIMINGS; run++) {
            long start = System.nanoTime();
            execute(database, sql);
            nanos[run] = System.nanoTime() - start;
        }
        Arrays.sort(nanos);
        return (double) nanos[TIMINGS / 2] / 1e3;
    }

    private static void execute(Connection database, String sql) throws SQLException {
        try (Statement statement = database.createStatement()) {
            statement.execute(sql);
        }
    }

    /** Lockstep checks each line of a table that it does not capture, and decodes no row. Jackson is timed warm. */
    private double scanningOverJackson() throws IOException {
        Inputs inputs = bench.lastingInputs(TpchQueries.Q1);
        double ours = scanningSeconds(inputs.whole()) - scanningSeconds(inputs.prelude());
        tokenizingSeconds(inputs.whole());
        return tokenizingSeconds(inputs.whole()) / ours;
    }

    private double scanningSeconds(Input input) throws IOException {
        LockstepStore store = bench.lockstep().storeIn(bench.newFolder("scanning"));
        String flow =
                "CREATE TABLE note (id bigint PRIMARY KEY); CREATE MATERIALIZED VIEW notes AS SELECT id FROM note;";
        return bench.lockstep()
                .meter()
                .measure(store.run(flow, input.files().allTables().toString(), "--until-idle"), store.folder())
                .cpuSeconds();
    }

    private static double tokenizingSeconds(Input input) throws IOException {
        long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
        try (JsonParser json =
                new JsonFactory().createParser(input.files().allTables().toFile())) {
            while (json.nextToken() != null) {
                json.skipChildren();
            }
        }
        return (double) (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start) / 1e9;
    }
}
