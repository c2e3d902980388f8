package com.example.sqlite;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.lockstep.core.FlowEngine;
import dev.lockstep.core.Transaction;
import dev.lockstep.kit.sink.SinkKit;
import dev.lockstep.spi.sink.SinkConnector;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

class SqliteSinkTest {
    @TempDir
    Path folder;

    record ScratchFile(Path file) implements SinkKit.Destination {
        @Override
        public SinkConnector connector() {
            return SinkConnector.of("sqlite://" + file.toUri().getRawPath());
        }

        @Override
        public List<String> read(String view, String column) {
            try (SqliteDatabase reader = new SqliteDatabase(file)) {
                return reader.read("SELECT row ->> ? FROM view_rows WHERE view = ? ORDER BY row", column, view);
            }
        }
    }

    @TestFactory
    Stream<DynamicTest> deliversExactlyOnce() {
        return SinkKit.of(() -> new ScratchFile(Files.createTempFile(folder, "views", ".db")))
                .checks();
    }

    @Test
    void aRestartedEngineGoesOnWhereTheFileStands() {
        ScratchFile views = new ScratchFile(folder.resolve("views.db"));

        runEngine(views, 1, "north", 10);
        runEngine(views, 2, "south", 5);
        runEngine(views, 3, "north", 7);

        assertEquals(List.of("north", "south"), views.read("revenue", "region"));
        assertEquals(List.of("17", "5"), views.read("revenue", "total"));
    }

    /** Closing the engine lets the sink catch up. */
    private void runEngine(ScratchFile views, int order, String region, int amount) {
        try (FlowEngine engine = FlowEngine.at(folder.resolve("store")).open()) {
            engine.activate("""
                    CREATE TABLE orders (id int PRIMARY KEY, region text, amount int);
                    CREATE MATERIALIZED VIEW revenue AS SELECT region, sum(amount) AS total FROM orders GROUP BY region""");
            engine.publishTo(views.connector());
            try (Transaction transaction = engine.manualSource().begin()) {
                transaction.insert("orders", order, region, amount).commit("order " + order);
            }
        }
    }
}
