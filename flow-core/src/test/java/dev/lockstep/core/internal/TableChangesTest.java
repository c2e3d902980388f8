package dev.lockstep.core.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.format.ViewState;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.revisions.internal.PublishedView;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TableChangesTest {
    private static final String TABLES = """
            CREATE TABLE goods (id int PRIMARY KEY, name text, cents int);
            CREATE TABLE tags (tag text, weight int);
            """;
    private static final String VIEWS = """
            CREATE MATERIALIZED VIEW names AS SELECT id, name FROM goods;
            CREATE MATERIALIZED VIEW worth AS SELECT sum(cents) FROM goods;
            CREATE MATERIALIZED VIEW tagged AS SELECT tag, count(*) FROM tags GROUP BY tag;
            """;

    @TempDir
    Path folder;

    private Driver store;

    @BeforeEach
    void takeSnapshot() {
        store = new Driver(folder, TABLES + VIEWS)
                .insert("goods", "1, mug, 5")
                .insert("tags", "a, 1", "a, 2", "b, 1")
                .snapshot();
    }

    @AfterEach
    void close() {
        store.close();
    }

    @Test
    void aViewOfANewTableStartsAtThatTablesSnapshot() {
        String flow = """
                CREATE TABLE sales (good int);
                CREATE MATERIALIZED VIEW sold AS SELECT name FROM goods JOIN sales ON good = id;
                """;
        assertThat(Driver.errorOf(() -> store.lifecycle().activate(Driver.flowOf(flow), SourceAccess.NONE, false))
                        .code())
                .isEqualTo(ErrorCode.TABLE_NOT_CAPTURED);

        store.activate(flow).update("goods", "1, cup, 5").commit("t1");
        assertThat(store.view("sold").state()).isEqualTo(ViewState.BACKFILLING);
        store.copy().insert("sales", "1").snapshot().insert("sales", "1").commit("t2");

        assertThat(store.deltas("sold")).containsExactly("basis: +cup", "t2: +cup");
        assertThat(store.deltas("names")).containsExactly("basis: +1, mug", "t1: 1, mug > 1, cup", "basis:", "t2:");
    }

    @Test
    void aTableThatGetsNoSnapshotFailsOnlyTheViewsThatWaitForIt() {
        store.activate("CREATE TABLE sales (good int); CREATE MATERIALIZED VIEW sold AS SELECT good FROM sales;");
        store.source()
                .reporter()
                .cannotSnapshot(store.source().store().wanted().get(0), ErrorCode.SOURCE_SETUP.error("no free slot"));

        assertThat(store.failures())
                .singleElement()
                .satisfies(error -> assertThat(error.facts())
                        .containsEntry(Fact.VIEW, "sold")
                        .containsEntry(Fact.TABLE, "sales"));
        assertThat(store.source().store().wanted()).isEmpty();
    }

    @Test
    void aChangedColumnStopsItsReadersAtThatVersionEvenIfTheyArePaused() {
        store.lifecycle().pause("worth");
        store.update("goods", "1, mug, 6")
                .commit("t1")
                .alter("goods", "cents")
                .update("goods", "1, cup, 7")
                .commit("t2");
        store.lifecycle().resume("worth");

        assertThat(store.deltas("worth")).containsExactly("basis: +5", "t1: 5 > 6");
        assertThat(store.rows("names")).containsExactly("1, cup");
        assertThat(store.failures()).singleElement().satisfies(error -> {
            assertThat(error).hasMessageContaining("the column cents of goods, which is now (something else)");
            assertThat(error.facts()).containsEntry(Fact.TRANSACTION, "t2").containsEntry(Fact.COLUMN, "cents");
        });
        assertThat(Driver.errorOf(() -> store.rebuild("worth")).code()).isEqualTo(ErrorCode.TABLE_CHANGED);
    }

    @Test
    void aTableWithoutAKeyGoesOnWithoutAColumn() {
        store.alter("tags", "weight")
                .insert("tags", "a, MISSING")
                .delete("tags", "b, MISSING")
                .commit("t1");
        store.delete("tags", "a, MISSING").delete("tags", "a, MISSING").commit("t2");

        assertThat(store.deltas("tagged")).endsWith("t1: a, 2 > a, 3; -b, 1", "t2: a, 3 > a, 1");
    }

    @Test
    void aNewSnapshotWithOtherColumnsDisturbsOnlyTheViewsThatReadThem() {
        store.replace("CREATE TABLE goods (colour text, cents numeric, id int PRIMARY KEY, name text);"
                + "CREATE MATERIALIZED VIEW colours AS SELECT colour, cents FROM goods;");
        store.update("goods", "1, cup, 5").commit("old shape");
        store.copy().insert("goods", "red, 5.5, 1, cup").snapshot();
        store.insert("goods", "blue, 1.25, 2, pot").commit("new shape");

        assertThat(store.deltas("names"))
                .containsExactly("basis: +1, mug", "old shape: 1, mug > 1, cup", "basis:", "new shape: +2, pot");
        assertThat(store.deltas("worth")).containsExactly("basis: +5.5", "new shape: 5.5 > 6.75");
        assertThat(store.rows("colours")).containsExactly("blue, 1.25", "red, 5.5");
        assertThat(store.failures()).isEmpty();
    }

    @Test
    void aRowThatLacksAnAddedColumnIsNeverServedAsNull() {
        store.activate(
                "CREATE TABLE tags (tag text, weight int, note text); CREATE MATERIALIZED VIEW notes AS SELECT note FROM tags;");
        store.copy()
                .insert("tags", "a, 1, MISSING", "a, 2, MISSING", "b, 1, MISSING")
                .snapshot();

        assertThat(store.failures()).extracting(LockstepException::code).containsExactly(ErrorCode.VALUE_UNAVAILABLE);
        assertThat(store.deltas("tagged")).containsExactly("basis: +a, 2; +b, 1", "basis:");
    }

    @Test
    void aLostTableStopsItsReadersUntilItIsCopiedAgain() {
        store.source().reporter().lost(store.table("tags"), ErrorCode.SCHEMA_CHANGED.error("it was dropped"));
        store.update("goods", "1, cup, 5").commit("t1");
        assertThat(store.deltas("tagged")).hasSize(1);
        assertThat(store.rows("names")).containsExactly("1, cup");

        store.lifecycle().rebuild("tagged", Driver.SOURCE);
        assertThat(store.copy().insert("tags", "z, 9").snapshot().deltas("tagged"))
                .containsExactly("basis: +z, 1");
    }

    @Test
    void startingOverEndsEveryHistory() {
        PublishedView old = store.view("names");
        store.lifecycle().rebuildAll(Driver.SOURCE, true);
        assertThat(store.source().store().position()).isEmpty();

        store.insert("goods", "2, pot, 9").snapshot();

        assertThat(store.deltas("names")).containsExactly("basis: +2, pot");
        assertThat(store.rows("tagged")).isEmpty();
        assertThat(Driver.errorOf(old::lastRevision).code()).isEqualTo(ErrorCode.VIEW_RESET);
    }
}
