package dev.lockstep.core.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.revisions.internal.RevisionStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ActivationTest {
    private static final String TABLE = "CREATE TABLE t (id int PRIMARY KEY, n int);";
    private static final String TOTAL = "CREATE MATERIALIZED VIEW total AS SELECT sum(n) FROM t;";

    @TempDir
    Path folder;

    private void fillStore() {
        try (Driver store = new Driver(folder, TABLE + TOTAL)) {
            store.insert("t", "1, 10").snapshot().insert("t", "2, 5").commit("t1");
        }
    }

    @Test
    void aNewViewStartsFromTheStoredRowsAndAViewLeftOutOfTheFlowGoesOn() {
        fillStore();
        String flow = TABLE + """
                CREATE MATERIALIZED VIEW small AS SELECT id FROM t WHERE n < 10;
                CREATE MATERIALIZED VIEW doubled AS SELECT sum * 2 AS twice FROM total;
                """;
        try (Driver store = new Driver(folder, flow)) {
            store.update("t", "1, 1").commit("t2");

            assertThat(store.deltas("small")).containsExactly("t1: +2", "t2: +1");
            assertThat(store.deltas("doubled")).containsExactly("t1: +30", "t2: 30 > 12");
            assertThat(store.deltas("total")).containsExactly("basis: +10", "t1: 10 > 15", "t2: 15 > 6");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            VIEW_CHANGED       | CREATE MATERIALIZED VIEW total AS SELECT max(n) FROM t;
            TABLE_CHANGED      | CREATE TABLE t (id int PRIMARY KEY, n bigint);
            SQL_AMBIGUOUS_NAME | CREATE MATERIALIZED VIEW t AS SELECT 1;
            SQL_UNKNOWN_NAME   | CREATE MATERIALIZED VIEW good AS SELECT 1; CREATE MATERIALIZED VIEW bad AS SELECT x FROM t;
            """)
    void aRefusedFlowLeavesTheStoreAsItWas(ErrorCode code, String flow) {
        fillStore();

        assertThat(Driver.errorOf(() -> new Driver(folder, flow)).code()).isEqualTo(code);
        assertThat(new RevisionStore(folder).views()).hasSize(1);
        try (Driver store =
                new Driver(folder, TABLE + "create materialized view total as\n select sum(n) -- the same\n from t")) {
            assertThat(store.rows("total")).containsExactly("15");
        }
    }

    @Test
    void aFlowMayChangeFreelyUntilItsSnapshotIsTaken() {
        new Driver(folder, "CREATE TABLE t (id text); CREATE MATERIALIZED VIEW total AS SELECT id FROM t;").close();
        UUID storeId = new StoreFolder(folder).storeId();

        fillStore();

        assertThat(new RevisionStore(folder).view("total").lastRevision()).isEqualTo(1);
        assertThat(new StoreFolder(folder).storeId()).isEqualTo(storeId);
        assertThat(Disk.list(folder.resolve("views")))
                .filteredOn(Files::isDirectory)
                .hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"whole", "first", "attached"})
    void aViewOnAPartitionedTableOrAPartitionIsRefusedWithoutACatalog(String table) {
        String tables = """
                CREATE TABLE whole (k int) PARTITION BY LIST (k);
                CREATE TABLE first PARTITION OF whole FOR VALUES IN (1);
                CREATE TABLE attached (k int);
                ALTER TABLE ONLY whole ATTACH PARTITION attached FOR VALUES IN (2);
                """;

        assertThat(Driver.errorOf(() ->
                                new Driver(folder, tables + "CREATE MATERIALIZED VIEW v AS SELECT k FROM " + table))
                        .facts())
                .containsEntry(Fact.TABLE, table);
        try (Driver store = new Driver(folder, tables + TABLE + TOTAL)) {
            assertThat(store.snapshot().rows("total")).containsExactly("NULL");
        }
    }

    @Test
    void aSecondEngineIsRefused() {
        try (Driver first = new Driver(folder, TABLE + TOTAL)) {
            assertThat(Driver.errorOf(() -> new Driver(folder, TABLE + TOTAL)).code())
                    .isEqualTo(ErrorCode.STORE_LOCKED);
            assertThat(first.snapshot().rows("total")).containsExactly("NULL");
        }
    }

    @Test
    void aFolderOfOtherFilesIsLeftAlone() throws IOException {
        Path precious = Files.writeString(
                Files.createDirectory(folder.resolve("scratch")).resolve("notes"), "mine");

        assertThat(Driver.errorOf(() -> new Driver(folder, TABLE + TOTAL)).code())
                .isEqualTo(ErrorCode.STORE_MISSING);
        assertThat(precious).hasContent("mine");
    }
}
