package dev.lockstep.flight.internal;

import static dev.lockstep.flight.internal.Served.failure;
import static org.apache.arrow.flight.FlightStatusCode.RESOURCE_EXHAUSTED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.query.QueryBudget;
import dev.lockstep.format.error.ErrorCode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** This module's tests have a heap of 256 MB, and the queries here a budget that is far beyond it. */
class HeapGuardTest {
    private static final Duration LONG = Duration.ofMinutes(5);

    static List<String> queries() {
        return List.of(
                "SELECT " + "note, ".repeat(999) + "note FROM notes WHERE id = 0",
                "SELECT i, j, repeat('x', 4000) FROM generate_series(1, 1000) i, generate_series(1, 1000) j");
    }

    @ParameterizedTest
    @MethodSource("queries")
    void aQueryGivesWayBeforeAnyThreadRunsOutOfMemory(String query, @TempDir Path folder) {
        try (Served served = new Served(folder, """
                CREATE TABLE notes (id int PRIMARY KEY, note text);
                CREATE MATERIALIZED VIEW total AS SELECT sum(length(note)) FROM notes;""")) {
            QueryBudget budget = new QueryBudget(1 << 30, 8L << 30, 8L << 30, 8L << 30, LONG);
            served.insert("notes", 0, "x".repeat(1 << 20))
                    .insert("notes", 1, "")
                    .commit()
                    .serve(new FlightLimits(1, LONG, 8, LONG, LONG, 1, 1, 1, budget));

            CompletableFuture<String> error = CompletableFuture.supplyAsync(
                    () -> failure(ErrorCode.MEMORY_EXHAUSTED, RESOURCE_EXHAUSTED, () -> served.query(query)));
            int length = 100_000;
            do {
                served.update("notes", 1, "y".repeat(++length)).commit();
            } while (!error.isDone());

            assertThat(error.join()).contains("bytes of heap");
            served.engine().requireSound();
            assertThat(served.query("TABLE total")).containsExactly(Integer.toString((1 << 20) + length));
        }
    }
}
