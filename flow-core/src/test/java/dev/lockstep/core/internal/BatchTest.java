package dev.lockstep.core.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.spi.source.ChangeBatch;
import dev.lockstep.spi.source.ChangeWriter;
import dev.lockstep.spi.source.SourceTable;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The public batches of the source SPI, on the real engine. */
class BatchTest {
    private static final String FLOW = """
            CREATE TABLE docs (id int PRIMARY KEY, hits int);
            CREATE TABLE tags (tag text, weight numeric);
            CREATE MATERIALIZED VIEW all_docs AS SELECT * FROM docs;
            CREATE MATERIALIZED VIEW all_tags AS SELECT * FROM tags;
            """;

    @TempDir
    Path folder;

    private Driver store;
    private ChangeWriter writer;
    private SourceTable docs;
    private SourceTable tags;

    @BeforeEach
    void takeSnapshot() {
        store = new Driver(folder, FLOW).insert("docs", "1, 0", "2, 0").snapshot();
        writer = store.source().writer();
        docs = store.table("docs");
        tags = store.table("tags");
    }

    @AfterEach
    void close() {
        store.close();
    }

    @Test
    void aBatchHoldsManyTransactionsAndATransactionSpansBatches() {
        ChangeBatch batch = writer.newBatch()
                .update(docs, 1, 5)
                .insert(tags, "x", "2.50")
                .commit("t1", null, "1")
                .replace(docs, new Object[] {2}, new Object[] {3, 7});
        writer.write(batch);
        assertThat(batch.isEmpty()).isTrue();
        writer.write(batch.delete(docs, 1)
                .replace(tags, new Object[] {"x", "2.50"}, new Object[] {"y", 1})
                .commit("t2", null, "2")
                .truncate(tags)
                .commit("t3", null, "3"));

        assertThat(store.deltas("all_docs")).endsWith("t1: 1, 0 > 1, 5", "t2: -1, 5; -2, 0; +3, 7", "t3:");
        assertThat(store.deltas("all_tags")).endsWith("t1: +x, 2.50", "t2: -x, 2.50; +y, 1", "t3: -y, 1");
    }

    @Test
    void aRefusalNamesTheChangeAndTheRestCanBeWrittenAfterAReport() {
        ChangeBatch batch = writer.newBatch();
        batch.mark(10).insert(docs, 3, 0).commit("t1", null, "1");
        batch.mark(11).insert(docs, 1, 9);
        batch.mark(12).insert(tags, "x", 1).commit("t2", null, "2");

        LockstepException refusal = Driver.errorOf(() -> writer.write(batch));

        assertThat(refusal.code()).isEqualTo(ErrorCode.ROW_DUPLICATED);
        assertThat(refusal.facts())
                .containsEntry(Fact.TABLE, "docs")
                .containsEntry(Fact.KEY, "(id)=(1)")
                .containsEntry(Fact.TRANSACTION, "t2");
        assertThat(batch.refused()).contains(new ChangeBatch.Refused(Optional.of(docs), 11));
        assertThat(store.source().store().position()).contains("1");

        store.source().reporter().lost(docs, refusal);
        writer.write(batch);

        assertThat(batch.refused()).isEmpty();
        assertThat(store.deltas("all_tags")).endsWith("t1:", "t2: +x, 1");
        assertThat(store.deltas("all_docs")).endsWith("t1: +3, 0");
    }

    @Test
    void aRefusedChangeOfKeyLeavesTheOldRow() {
        ChangeBatch batch = writer.newBatch().replace(docs, new Object[] {1}, new Object[] {2, 9});
        assertThat(Driver.errorOf(() -> writer.write(batch)).code()).isEqualTo(ErrorCode.ROW_DUPLICATED);

        batch.clear();
        writer.write(batch.commit("t1", null, "1"));

        assertThat(store.rows("all_docs")).containsExactly("1, 0", "2, 0");
    }

    @Test
    void rowsThatWereMadeForATablesFormerColumnsAreRefused() {
        store.replace("""
                CREATE TABLE docs (hits int, id int PRIMARY KEY);
                CREATE MATERIALIZED VIEW all_docs AS SELECT * FROM docs;
                """).snapshot();

        LockstepException refusal =
                Driver.errorOf(() -> writer.write(writer.newBatch().insert(docs, 7, 100)));

        assertThat(refusal.code()).isEqualTo(ErrorCode.SCHEMA_CHANGED);
        assertThat(refusal.facts()).containsEntry(Fact.TABLE, "docs");
    }
}
