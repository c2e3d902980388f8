package dev.lockstep.debezium.json.internal.file;

import static dev.lockstep.debezium.json.internal.MemoryStore.column;
import static dev.lockstep.debezium.json.internal.MemoryStore.table;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.debezium.json.internal.MemoryStore;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Type;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** DDL of MySQL's that changes rows, as Debezium's schema change records have it. */
class StatementsTest extends EventFileFixture {
    private List<String> records = List.of();

    private void start(String release, String name) throws IOException {
        records = RecordingsTest.resource("statements/" + release + ".jsonl")
                .lines()
                .toList();
        store = new MemoryStore(relation(name));
        store.useScratch(file.getParent());
    }

    private static Relation relation(String name) {
        return table(new RelationName("shop", name), 1, column("id", Type.INTEGER));
    }

    private int indexOf(String statement) {
        return IntStream.range(0, records.size())
                .filter(index -> records.get(index).contains("\"ddl\":\"" + statement))
                .findFirst()
                .orElseThrow();
    }

    private void runRecords(int from, int to) throws IOException {
        run(records.subList(from, to).toArray(String[]::new));
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.9", "2.7"})
    void aTruncateCountsOnceInEitherFormOrInBoth(String release) throws IOException {
        start(release, "a");
        int truncate = indexOf("truncate");
        int drop = indexOf("DROP TABLE `");
        runRecords(0, truncate);
        runRecords(truncate, drop);
        runRecords(truncate, drop);

        assertThat(store.versions()).hasSize(4);
        assertThat(store.rows(0)).containsExactly(List.of("3"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1.9 | b        | DROP TABLE `shop`.`b`
            2.7 | a        | DROP TABLE `shop`.`a`
            1.9 | renamed  | RENAME TABLE renamed
            2.7 | old      | RENAME TABLE renamed
            2.7 | older    | ALTER TABLE old
            1.9 | parted   | ALTER TABLE parted
            1.9 | replaced | CREATE OR REPLACE
            2.7 | zz       | drop database
            """)
    void aTableIsLostAtTheStatementThatChangesItsRows(String release, String table, String statement)
            throws IOException {
        start(release, table);
        int at = indexOf(statement);
        runRecords(0, at);
        assertThat(store.lost()).isEmpty();

        runRecords(at, records.size());

        assertThat(store.lost().get(0)).extracting("code").isEqualTo(ErrorCode.SCHEMA_CHANGED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.9", "2.7"})
    void readAgainADroppedTableHasItsLaterRowsAndARenamedOneIsRefused(String release) throws IOException {
        start(release, "zz");
        int end = indexOf("drop database");
        runRecords(0, end);
        Stream.of(1, 2, 3)
                .forEach(number -> store.want(
                        number, relation(List.of("a", "replaced", "renamed").get(number - 1))));
        run();
        // A restarted connector goes back to the DROP.
        runRecords(indexOf("DROP TABLE `"), end);

        assertThat(store.lost()).isEmpty();
        assertThat(store.rows(1)).containsExactly(List.of("4"), List.of("6"));
        assertThat(store.rows(2)).containsExactly(List.of("5"));
        assertThat(store.refused()).containsOnlyKeys(3);
    }
}
