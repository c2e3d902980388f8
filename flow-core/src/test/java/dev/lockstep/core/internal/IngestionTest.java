package dev.lockstep.core.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IngestionTest {
    private static final String FLOW = """
            CREATE TABLE docs (id int PRIMARY KEY, hits int, body text);
            CREATE TABLE tags (tag text, weight numeric);
            CREATE MATERIALIZED VIEW all_docs AS SELECT * FROM docs;
            CREATE MATERIALIZED VIEW hits AS SELECT id, hits FROM docs;
            CREATE MATERIALIZED VIEW all_tags AS SELECT * FROM tags;
            """;

    @TempDir
    Path folder;

    private Driver store;

    @BeforeEach
    void takeSnapshot() {
        store = new Driver(folder, FLOW).insert("docs", "1, 0, long text").snapshot();
    }

    @AfterEach
    void close() {
        store.close();
    }

    @Test
    void everyTransactionWithAChangeGetsARevisionEvenIfItNetsToNothing() {
        store.insert("docs", "2, 0, b").delete("docs", "2, NULL, NULL").commit("cancels");
        store.commit("heartbeat");
        store.insert("tags", "x, 1").commit("elsewhere");
        store.update("docs", "1, 1, long text")
                .update("docs", "1, 2, long text")
                .commit("twice");

        assertThat(store.deltas("hits"))
                .containsExactly("basis: +1, 0", "cancels:", "elsewhere:", "twice: 1, 0 > 1, 2");
    }

    @Test
    void unchangedValuesComeFromTheStoredRowAlsoThroughAChangeOfKey() {
        store.update("docs", "1, 1, UNCHANGED").commit("update");
        store.delete("docs", "1, NULL, NULL").insert("docs", "2, 1, UNCHANGED").commit("delete and insert");
        store.update("docs", "2, NULL, NULL", "3, 1, UNCHANGED").commit("update of the key");

        assertThat(store.deltas("all_docs"))
                .endsWith(
                        "update: 1, 0, long text > 1, 1, long text",
                        "delete and insert: -1, 1, long text; +2, 1, long text",
                        "update of the key: -2, 1, long text; +3, 1, long text");
    }

    @Test
    void aDeletedRowLendsItsValuesOnlyToTheInsertThatFollowsIt() {
        store.delete("docs", "1, NULL, NULL")
                .insert("docs", "2, 0, UNCHANGED", "3, 0, UNCHANGED")
                .commit("t1");

        assertThat(store.deltas("all_docs")).hasSize(1);
        assertThat(store.failures().get(0).facts()).containsEntry(Fact.KEY, "(id)=(3)");
    }

    @Test
    void aValueThatNeverCameFailsOnlyTheViewsThatReadIt() {
        store.insert("docs", "2, 5, UNCHANGED").commit("t1");

        assertThat(store.rows("hits")).containsExactly("1, 0", "2, 5");
        assertThat(store.failures()).singleElement().satisfies(error -> {
            assertThat(error.code()).isEqualTo(ErrorCode.VALUE_UNAVAILABLE);
            assertThat(error.facts())
                    .containsEntry(Fact.VIEW, "all_docs")
                    .containsEntry(Fact.KEY, "(id)=(2)")
                    .containsEntry(Fact.COLUMN, "body");
        });
    }

    @Test
    void aTableWithoutAKeyCountsCopiesAndTellsFormsApart() {
        store.insert("tags", "x, 2.5", "x, 2.50", "x, 2.5", "x, 2.5").commit("t1");
        store.delete("tags", "x, 2.50").update("tags", "x, 2.5", "a, 1").commit("t2");
        store.truncate("tags").insert("tags", "x, 2.5").commit("t3");

        assertThat(store.deltas("all_tags"))
                .endsWith(
                        "t1: +x, 2.5; +x, 2.5; +x, 2.5; +x, 2.50",
                        "t2: +a, 1; -x, 2.5; -x, 2.50",
                        "t3: -a, 1; -x, 2.5");
    }

    @Test
    void anEventThatContradictsTheTableIsRefusedAndNeverLogged() {
        store.insert("docs", "2, 0, b").commit("good").insert("docs", "3, 0, c");

        assertThat(Driver.errorOf(() -> store.insert("docs", "2, 0, again")).code())
                .isEqualTo(ErrorCode.ROW_DUPLICATED);
        assertThat(Driver.errorOf(() -> store.update("docs", "9, 0, z")).facts())
                .containsEntry(Fact.KEY, "(id)=(9)");
        assertThat(Driver.errorOf(() -> store.delete("docs", "MISSING, 0, b")).code())
                .isEqualTo(ErrorCode.ROW_UNIDENTIFIED);
        assertThat(Driver.errorOf(() -> store.update("tags", "x, 1")).code()).isEqualTo(ErrorCode.ROW_UNIDENTIFIED);
        assertThat(Driver.errorOf(() -> store.delete("tags", "x, 1")).code()).isEqualTo(ErrorCode.ROW_NOT_FOUND);

        store.source().writer().discard();
        store.insert("docs", "4, 0, d").commit("next");
        assertThat(store.deltas("hits")).endsWith("good: +2, 0", "next: +4, 0");
    }

    @Test
    void aPositionWithoutAVersionSurvivesARestartUntilTheNextVersion() {
        store.commit("heartbeat").close();
        store = new Driver(folder, FLOW);
        assertThat(store.source().store().position()).contains("after heartbeat");

        store.insert("tags", "x, 1").commit("t1").close();
        store = new Driver(folder, FLOW);
        assertThat(store.source().store().position()).contains("after t1");
    }
}
