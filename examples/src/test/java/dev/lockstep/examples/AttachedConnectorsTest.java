package dev.lockstep.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lockstep.core.Attachment;
import dev.lockstep.core.FlowEngine;
import dev.lockstep.core.ManualSource;
import dev.lockstep.core.intercept.TableInterceptor;
import dev.lockstep.debezium.Postgres;
import dev.lockstep.debezium.json.EventFiles;
import dev.lockstep.format.RelationalRevision;
import dev.lockstep.format.Row;
import dev.lockstep.format.ViewReader;
import dev.lockstep.jdbc.PostgresSink;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An embedded engine with real connectors, through the public packages alone. */
class AttachedConnectorsTest {
    private static final Duration PATIENCE = Duration.ofMinutes(2);
    private static final String VIEW = """
            CREATE MATERIALIZED VIEW billed AS
            SELECT r.name, sum(o.cents * f.factor) AS cents
            FROM orders o JOIN regions r ON r.code = o.region JOIN factors f ON f.region = o.region GROUP BY r.name""";

    private static String commit(ScratchDatabase database, String statement) {
        return database.column("WITH done AS (" + statement + ") SELECT txid_current() % 4294967296")
                .get(0);
    }

    @Test
    void aDatabaseAFileAndAProgramFeedOneViewAcrossARestart(@TempDir Path folder) throws Exception {
        ScratchDatabase shop = ScratchPostgres.shared().createDatabase();
        ScratchDatabase reports = ScratchPostgres.shared().createDatabase();
        shop.execute(
                "CREATE TABLE orders (id int PRIMARY KEY, region text, cents int); INSERT INTO orders VALUES (0, 'n', 100)");
        Path events = Files.writeString(folder.resolve("regions.jsonl"), """
                {"op":"r","after":{"code":"n","name":"North"},"source":{"table":"regions","snapshot":"last"}}
                """);

        for (int life = 1; life <= 2; life++) {
            Set<Thread> before = Thread.getAllStackTraces().keySet();
            try (FlowEngine engine = FlowEngine.at(folder.resolve("store"))
                            .notices(notice -> {})
                            .open();
                    ViewReader reader = engine.reader("billed")) {
                engine.attach("shop", Postgres.source(shop.url()), "");
                engine.attach(
                        "atlas", EventFiles.source(events), "CREATE TABLE regions (code text PRIMARY KEY, name text)");
                ManualSource rates =
                        engine.manualSource("rates", "CREATE TABLE factors (region text PRIMARY KEY, factor int)");
                engine.activate(VIEW);
                engine.publishTo(PostgresSink.to(reports.url()));
                reader.newest(PATIENCE).orElseThrow().close();
                rates.begin().truncate("factors").insert("factors", "n", life).commit("rate " + life);

                String transaction = commit(shop, "INSERT INTO orders VALUES (" + life + ", 'n', 5)");

                assertThat(engine.awaitVisible("billed", "shop", transaction, PATIENCE))
                        .isTrue();
                String expected = shop.column("SELECT sum(cents * " + life + ") FROM orders")
                        .get(0);
                assertThat(engine.lookup("billed", "North").orElseThrow().get("cents"))
                        .hasToString(expected);
                await().atMost(PATIENCE)
                        .pollInSameThread()
                        .ignoreExceptions()
                        .until(() -> reports.column("SELECT cents FROM lockstep.billed")
                                .equals(List.of(expected)));
                try (RelationalRevision revision = reader.newest(Duration.ZERO).orElseThrow()) {
                    assertThat(revision.manifest().sources()).containsOnlyKeys("atlas", "rates", "shop");
                }
            }
            // The JDBC driver keeps a cleaner of its own for a while.
            await().atMost(PATIENCE)
                    .pollInSameThread()
                    .untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                            .filteredOn(thread -> !before.contains(thread)
                                    && !thread.getName().startsWith("PostgreSQL-JDBC"))
                            .isEmpty());
        }
    }

    @Test
    void aRejectedTransactionStopsItsSourceAndComesAgain(@TempDir Path folder) throws InterruptedException {
        ScratchDatabase shop = ScratchPostgres.shared().createDatabase();
        shop.execute("CREATE TABLE orders (id int PRIMARY KEY)");
        AtomicBoolean rejects = new AtomicBoolean(true);
        TableInterceptor gate = new TableInterceptor() {
            @Override
            public void beforeInsert(String table, Row row) {
                if (rejects.get()) {
                    throw new IllegalStateException("not now");
                }
            }
        };
        try (FlowEngine engine = FlowEngine.at(folder)
                        .notices(notice -> {})
                        .interceptTables(gate)
                        .open();
                ViewReader reader = engine.reader("n")) {
            Attachment source = engine.attach(Postgres.source(shop.url()));
            engine.activate("CREATE MATERIALIZED VIEW n AS SELECT count(*) FROM orders");
            reader.newest(PATIENCE).orElseThrow().close();
            String transaction = commit(shop, "INSERT INTO orders VALUES (1)");
            assertThat(source.ended()).failsWithin(PATIENCE).withThrowableThat().withMessageContaining("not now");

            rejects.set(false);
            engine.attach(Postgres.source(shop.url()));

            assertThat(engine.awaitVisible("n", FlowEngine.DEFAULT_SOURCE, transaction, PATIENCE))
                    .isTrue();
            assertThat(engine.lookup("n").orElseThrow().get(0)).isEqualTo(1L);
        }
    }
}
