package dev.lockstep.core.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.internal.catalog.Limits;
import dev.lockstep.core.internal.query.StoreSnapshot;
import dev.lockstep.core.internal.query.TablePage;
import dev.lockstep.core.internal.store.Settings;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.row.KeySpans;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.spi.source.ChangeBatch;
import dev.lockstep.spi.source.ChangeWriter;
import dev.lockstep.spi.source.SourceContext;
import dev.lockstep.spi.source.SourceTable;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LiveSnapshotTest {
    private static final long ROWS = 20_000;

    @TempDir
    Path folder;

    private LiveEngine engine;
    private ChangeWriter writer;
    private SourceTable table;

    @BeforeEach
    void fill() {
        open("CREATE TABLE t (id bigint PRIMARY KEY, n bigint); CREATE MATERIALIZED VIEW v AS SELECT count(*) FROM t");
        // With so little history allowed, each commit brings a checkpoint.
        engine.run(core -> core.lifecycle().limit(Limits.DEFAULT.retaining(Limits.ANY_AGE, 1)));
        SourceContext source = engine.sourceContext();
        writer = source.writer();
        table = source.store().wanted().get(0);
        writer.beginSnapshot(List.of(table));
        ChangeBatch rows = writer.newBatch();
        LongStream.range(0, ROWS).forEach(id -> rows.insert(table, 2 * id, 0));
        writer.write(rows);
        writer.commitSnapshot(Instant.EPOCH, "0");
        engine.run(Engine::settle);
    }

    private void open(String flow) {
        engine = LiveEngine.open(
                folder, Settings.inline(4 << 20, Clock.systemUTC(), notice -> {}), Engine::openOrCreate);
        engine.run(core -> core.lifecycle().run(Driver.flowOf(flow), Driver.SOURCE, false));
    }

    @AfterEach
    void close() {
        engine.close();
    }

    @Test
    void pagesAreOfOneVersionWhateverIsCommittedBetweenThem() {
        List<Object> read = new ArrayList<>();
        long pages = 0;
        try (StoreSnapshot snapshot = LiveSnapshot.of(engine)) {
            for (KeySpans rest = KeySpans.ALL; !rest.spans().isEmpty(); pages++) {
                TablePage page = snapshot.read(0, snapshot.version(), rest);
                page.rows().forEach(row -> read.add(RowReader.valuesOf(row.after())));
                rest = page.rest();

                long ahead = 2 * (ROWS - 2 - 2 * pages);
                writer.write(writer.newBatch()
                        .update(table, ahead, 1)
                        .insert(table, ahead + 1, 1)
                        .delete(table, ahead + 2)
                        .commit("t" + pages, null, "after " + pages));
                engine.run(Engine::settle);
            }
        }
        assertThat(pages).isGreaterThan(2);
        assertThat(read)
                .isEqualTo(LongStream.range(0, ROWS)
                        .mapToObj(id -> List.of(2 * id, 0L))
                        .toList());
    }

    @Test
    void aTableThatIsLetGoMeanwhileIsAnErrorAndNotAnEarlyEnd() {
        // A table stays for as long as an engine's flow declares it.
        engine.close();
        open("");
        try (StoreSnapshot snapshot = LiveSnapshot.of(engine)) {
            KeySpans rest = snapshot.read(0, snapshot.version(), KeySpans.ALL).rest();
            engine.run(core -> core.lifecycle().retire("v"));
            engine.run(Engine::settle);

            assertThat(Driver.errorOf(() -> snapshot.read(0, snapshot.version(), rest))
                            .code())
                    .isEqualTo(ErrorCode.TABLE_NOT_CAPTURED);
        }
    }
}
