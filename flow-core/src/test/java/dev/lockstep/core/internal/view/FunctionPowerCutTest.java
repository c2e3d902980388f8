package dev.lockstep.core.internal.view;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.lockstep.core.internal.Engine;
import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.simulation.disk.Crash;
import dev.lockstep.core.internal.simulation.disk.SimulatedDisk;
import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.format.Row;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.plan.internal.function.FunctionRegistry;
import dev.lockstep.revisions.internal.RevisionStore;
import dev.lockstep.spi.function.ScalarFunction;
import dev.lockstep.spi.function.SqlColumn;
import dev.lockstep.spi.function.SqlType;
import dev.lockstep.spi.internal.source.EncodedBatch;
import dev.lockstep.spi.internal.source.TypedTable;
import dev.lockstep.spi.source.SourceContext;
import dev.lockstep.sql.internal.Flow;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The power fails, and the store is next opened without the code that computed the revisions which readers have seen. */
class FunctionPowerCutTest {
    private static final Flow FLOW = Flow.parse("""
            CREATE TABLE t (id bigint PRIMARY KEY);
            CREATE MATERIALIZED VIEW parent AS SELECT id FROM t WHERE id % 3 = 1;
            CREATE MATERIALIZED VIEW v AS SELECT scaled(id) AS n FROM parent;
            CREATE MATERIALIZED VIEW child AS SELECT n FROM v;
            """, "flow.sql");

    private static final List<String> VIEWS = List.of("v", "child");

    private record Scaled(long factor) implements ScalarFunction<Long> {
        @Override
        public String name() {
            return "scaled";
        }

        @Override
        public String version() {
            return Long.toString(factor);
        }

        @Override
        public List<SqlColumn> parameters() {
            return List.of(SqlType.BIGINT.column("id"));
        }

        @Override
        public SqlType<Long> result() {
            return SqlType.BIGINT;
        }

        @Override
        public Long apply(Row arguments) {
            return factor * arguments.getLong("id");
        }
    }

    static IntStream seeds() {
        return IntStream.range(0, 60);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void noRevisionThatWasVisibleIsLostOrReplaced(int seed) {
        SimulatedDisk disk = new SimulatedDisk(new Random(seed));
        Path store = disk.getPath("/store");
        Map<String, Long> seen = commitUntilThePowerFails(disk, store, 10 + seed / 2 % 30);

        if (seed % 2 == 0) {
            try (Engine withoutFunction = run(store)) {
                assertThat(withoutFunction.progress().isServing()).isTrue();
                VIEWS.forEach(view -> assertRows(store, view, seen.get(view), seen.get(view), 10));
            }
        }
        try (Engine upgraded = run(store, new Scaled(100))) {
            assertThat(upgraded.progress().failures(name -> true)).isEmpty();
            assertThat(upgraded.progress().isServing()).isTrue();
            // The snapshot and the repair each have a version that is no transaction.
            long transactions = upgraded.progress().publishedVersion() - 2;
            for (String view : VIEWS) {
                LongStream.rangeClosed(0, seen.get(view))
                        .forEach(revision -> assertRows(store, view, revision, revision, 10));
                long newest = new RevisionStore(store).view(view).lastRevision();
                assertThat(newest).isGreaterThan(seen.get(view));
                assertRows(store, view, newest, transactions, 100);
            }
        }
    }

    /** Transaction {@code n} inserts the id {@code n}. Gives each view's newest revision that was visible at any moment. */
    private static Map<String, Long> commitUntilThePowerFails(SimulatedDisk disk, Path store, int mutations) {
        Engine engine = run(store, new Scaled(10));
        SourceContext source = engine.sourceContext();
        List<TypedTable> tables = TypedTable.all(source.store().wanted());
        source.writer().beginSnapshot(tables);
        source.writer().commitSnapshot(Instant.EPOCH, "0");
        engine.settle();

        Map<String, Long> seen = new HashMap<>();
        disk.onMutation(() -> VIEWS.forEach(
                view -> seen.put(view, new RevisionStore(store).view(view).lastRevision())));
        disk.crashAfter(mutations);
        assertThatThrownBy(() -> {
                    TypedTable table = TypedTable.all(source.store().followed()).get(0);
                    for (long id = 1; id <= mutations; id++) {
                        EncodedBatch batch = EncodedBatch.from(source.writer());
                        RowWriter row = new RowWriter();
                        row.putValue(id);
                        batch.insertRow(table, row.finish());
                        batch.commit("t" + id, null, Long.toString(id));
                        source.writer().write(batch);
                        engine.settle();
                    }
                })
                .isInstanceOf(Crash.class);
        disk.onMutation(() -> {});
        // Closing may fail on the dead disk, but frees this process's hold on the store.
        Throwable unused = catchThrowable(engine::close);
        disk.powerCut();
        return seen;
    }

    private static Engine run(Path store, Scaled... functions) {
        Engine engine = Engine.openOrCreate(
                store,
                Settings.inline(8 << 20, Clock.systemUTC(), notice -> {})
                        .withFunctions(FunctionRegistry.of(List.of(functions))));
        engine.lifecycle().run(FLOW, SourceAccess.of(Optional.empty()), false);
        engine.settle();
        return engine;
    }

    private static void assertRows(Path store, String view, long revision, long transactions, long factor) {
        List<Long> rows = new ArrayList<>();
        try (Changes stored = new RevisionStore(store).view(view).rows(revision, store.resolve("scratch"))) {
            for (Change row = stored.next(); row != null; row = stored.next()) {
                rows.add((Long) RowReader.valuesOf(row.after()).get(0));
            }
        }
        assertThat(rows)
                .as("revision %d of %s", revision, view)
                .containsExactlyInAnyOrderElementsOf(LongStream.rangeClosed(1, transactions)
                        .filter(id -> id % 3 == 1)
                        .mapToObj(id -> id * factor)
                        .toList());
    }
}
