package dev.lockstep.benchmarks.live;

import dev.lockstep.benchmarks.engine.ChildProcess;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.util.List;

/** A live database with one table of numbered entries, and the ways in which both followers are attached to it. */
record Ledger(ScratchDatabase database, String handlerClassPath) {
    static final String VIEW = "totals";
    static final String FLOW =
            "CREATE MATERIALIZED VIEW totals AS SELECT account, count(*) AS entries, sum(amount) AS total FROM entry GROUP BY account;";

    static Ledger create(ScratchPostgres server, String handlerClassPath) {
        ScratchDatabase database = server.createDatabase();
        database.execute("""
                CREATE TABLE entry (id bigint PRIMARY KEY, account int, amount numeric(12,2), booked timestamptz, memo text);
                CREATE PUBLICATION handler FOR TABLE entry""");
        return new Ledger(database, handlerClassPath);
    }

    /** Inserts the entries with ids from one expression to another. */
    static String insertion(String first, String last) {
        return "INSERT INTO entry SELECT n, n %% 1000, n %% 9973 / 100.0, now(), md5(n::text) FROM generate_series(%s, %s) n"
                .formatted(first, last);
    }

    /** The command of Debezium with an empty handler, which starts here and ends after so many entries. */
    List<String> attachHandler(String slot, long entries, boolean reports) {
        database.execute("SELECT pg_create_logical_replication_slot('" + slot + "', 'pgoutput')");
        return List.of(
                ChildProcess.JAVA,
                "-XX:+UseSerialGC",
                "-cp",
                handlerClassPath,
                "dev.lockstep.benchmarks.debezium.EmptyHandler",
                Integer.toString(database.port()),
                database.name(),
                slot,
                Long.toString(entries),
                Boolean.toString(reports));
    }
}
