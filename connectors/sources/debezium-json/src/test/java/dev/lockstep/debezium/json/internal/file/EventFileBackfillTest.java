package dev.lockstep.debezium.json.internal.file;

import static dev.lockstep.debezium.json.internal.Events.ITEMS;
import static dev.lockstep.debezium.json.internal.Events.KEYLESS_ITEMS;
import static dev.lockstep.debezium.json.internal.Events.PARTS;
import static dev.lockstep.debezium.json.internal.Events.begin;
import static dev.lockstep.debezium.json.internal.Events.end;
import static dev.lockstep.debezium.json.internal.Events.event;
import static dev.lockstep.debezium.json.internal.Events.insert;
import static dev.lockstep.debezium.json.internal.Events.item;
import static dev.lockstep.debezium.json.internal.Events.lines;
import static dev.lockstep.debezium.json.internal.Events.markedInsert;
import static dev.lockstep.debezium.json.internal.Events.ofParts;
import static dev.lockstep.debezium.json.internal.Events.snapshotRow;
import static dev.lockstep.debezium.json.internal.Events.typed;
import static dev.lockstep.format.error.ErrorCode.EVENT_OUT_OF_ORDER;
import static dev.lockstep.format.error.ErrorCode.ROW_NOT_FOUND;
import static dev.lockstep.format.error.ErrorCode.ROW_UNIDENTIFIED;
import static dev.lockstep.format.error.ErrorCode.SOURCE_MISMATCH;
import static dev.lockstep.format.error.ErrorCode.SQL_AMBIGUOUS_NAME;
import static dev.lockstep.format.error.ErrorCode.VALUE_INVALID;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.debezium.json.internal.MemoryStore;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.spi.internal.source.SourceRunner;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EventFileBackfillTest extends EventFileFixture {
    private static final int LATE = 5;
    private static final Relation KEYLESS_PARTS = new Relation(PARTS.name(), KEYLESS_ITEMS.schema());

    @Test
    void aNewTableGetsItsPastAsOneSnapshotAndThenItsTransactions() throws IOException {
        run(
                ofParts(snapshotRow(1, "first")),
                snapshotRow(1, "last"),
                ofParts(insert(7, 2)),
                ofParts(event("u", "null", item(1, "b"), ",'txId':8,'ts_ms':1700000000000")),
                insert(8, 2));
        store.want(LATE, PARTS);
        run(ofParts(insert(9, 3)), insert(9, 3));

        assertThat(store.transactions()).containsExactly("snapshot", "8", "snapshot", "9");
        assertThat(store.changes()).endsWith(List.of("+1 s", "+2 a", "~1 b"), List.of("+3 a", "+3 a"));
        assertThat(store.versions().get(2).time()).isEqualTo(Instant.parse("2023-11-14T22:13:20Z"));
        assertThat(store.scratch()).isEmptyDirectory();
    }

    @Test
    void onlyTheLastAttemptAtATransactionCountsAndAnOpenOneDoesNot() {
        String[] stream = {
            begin(6),
            ofParts(markedInsert(6, 1)),
            end(6, 1),
            begin(7),
            ofParts(markedInsert(7, 2)),
            ofParts(event("c", "null", "{'id':'bad'}", "")),
            begin(7),
            ofParts(markedInsert(7, 2)),
            ofParts(markedInsert(7, 3)),
            end(7, 2),
            begin(8),
            ofParts(markedInsert(8, 4))
        };
        pipe(stream);
        store.want(LATE, PARTS);
        pipe(stream);

        assertThat(store.changes()).containsExactly(List.of(), List.of("+1 a", "+2 a", "+3 a"));
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 3000})
    void aTableWantedDuringABacklogIsServedBeforeTheRunEnds(int transactions) throws IOException {
        write(lines(IntStream.rangeClosed(1, transactions)
                .mapToObj(id -> insert(id, id) + "\n" + ofParts(insert(id, id)))
                .toArray(String[]::new)));
        try (EventFile source = EventFile.of(file, notice -> {
            if (notice.contains("parts are skipped")) {
                store.want(LATE, PARTS);
            }
        })) {
            SourceRunner.run(source, store, true);
        }

        assertThat(store.transactions().lastIndexOf("snapshot")).isBetween(1, 500);
        assertThat(store.rows(0)).hasSize(transactions).doesNotHaveDuplicates();
        assertThat(store.rows(LATE)).isEqualTo(store.rows(0));
    }

    @Test
    void aFollowedTableIsReadAgainWithItsNewColumns() throws IOException {
        String priced = "{'id':1,'name':'a','price':5}";
        run(insert(7, 1), insert(7, 2), event("u", "null", priced, ",'txId':8"));
        store.want(
                0,
                MemoryStore.table(
                        ITEMS.name(),
                        1,
                        MemoryStore.column("id", Type.INTEGER),
                        MemoryStore.column("price", Type.INTEGER)));
        run(event("c", "null", "{'id':3,'name':'a','price':6}", ",'txId':9"));

        assertThat(store.rows(0)).containsExactly(List.of("2", "<missing>"), List.of("1", "5"), List.of("3", "6"));
        assertThat(store.alterations()).isEmpty();
    }

    @Test
    void aValueOfAColumnsFormerTypeIsUndecodableUntilItIsUpdated() throws IOException {
        run(
                ofParts(typed("int32", "int32", event("r", "null", "{'id':1,'name':11}", ""))),
                ofParts(typed("int32", "int32", event("c", "null", "{'id':2,'name':22}", ""))),
                ofParts(typed("int32", "string", event("u", "null", item(2, "b"), ""))));
        store.want(LATE, PARTS);
        run();

        assertThat(store.rows(LATE)).containsExactly(List.of("1", "<undecodable>"), List.of("2", "b"));
    }

    @Test
    void aTableWithABadPastIsRefusedAloneEvenFromAStream() {
        String[] stream = {
            ofParts(insert(7, 1)),
            insert(7, 1).replace("items", "gaps"),
            event("d", item(2, "a"), "null", ",'txId':7").replace("items", "gaps"),
            event("c", "null", "{'id':'x'}", ",'txId':7").replace("items", "junk"),
            snapshotRow(1, "incremental").replace("items", "again"),
            ofParts(insert(7, 2))
        };
        pipe(stream);
        store.want(1, named("gaps"));
        store.want(2, named("junk"));
        store.want(3, named("again"));
        store.want(LATE, PARTS);
        pipe(String.join("\n", stream), insert(8, 9));

        assertThat(refused(1, ROW_NOT_FOUND, 3).facts()).containsEntry(Fact.TABLE, "gaps");
        assertThat(refused(2, VALUE_INVALID, 4).facts()).containsEntry(Fact.FILE, "standard input");
        refused(3, EVENT_OUT_OF_ORDER, 5);
        assertThat(store.changes()).containsExactly(List.of(), List.of("+1 a", "+2 a"), List.of("+9 a"));
    }

    @Test
    void aRefusedTableStaysFollowedWithItsOldColumns() throws IOException {
        run(insert(7, 1));
        store.want(0, MemoryStore.table(ITEMS.name(), 0, MemoryStore.column("name", Type.INTEGER)));
        run(insert(8, 2));

        refused(0, VALUE_INVALID, 1);
        assertThat(store.rows(0)).containsExactly(List.of("1", "a"), List.of("2", "a"));
    }

    @Test
    void aTableWhoseSnapshotRowsGoOnPastThePositionIsRefused() throws IOException {
        run(snapshotRow(1, "first"), snapshotRow(2, "last_in_data_collection"), ofParts(snapshotRow(1, "true")));
        store.want(LATE, PARTS);
        run(ofParts(snapshotRow(2, "last")));

        assertThat(refused(LATE, EVENT_OUT_OF_ORDER, 3)).hasMessageContaining("part of the leading snapshot");
    }

    @Test
    void aChangedFileGivesNoSnapshot() throws IOException {
        run(ofParts(insert(7, 1)), insert(8, 2));
        store.want(LATE, PARTS);
        for (String first : List.of(ofParts(insert(7, 3)), "{}")) {
            write(lines(first, insert(8, 2)));
            refusal(SOURCE_MISMATCH, 2);
        }
        assertThat(store.transactions()).containsExactly("snapshot", "8");
        assertThat(store.wanted()).hasSize(1);
    }

    @Test
    void aFileTooLargeToCompareIsStillReadFromItsStart() throws IOException {
        String large = "x".repeat((int) RecordSplitter.COMPARED_BYTES);
        run(ofParts(event("c", "null", item(1, large), ",'txId':7")), insert(8, 2));
        store.want(LATE, PARTS);
        run();

        assertThat(store.rows(LATE)).containsExactly(List.of("1", large));
    }

    @Test
    void aNewTableWithoutASchemaKeepsToThatOfItsPast() throws IOException {
        run(ofParts(insert(7, 1)));
        store.want(LATE, PARTS);
        run();

        LockstepException error =
                refusal(SQL_AMBIGUOUS_NAME, 2, ofParts(insert(8, 2)).replace("public", "archive"));
        assertThat(error).hasMessageContaining("both public and archive");
    }

    @Test
    void aNewTableTakesNoEventsFromAFollowedNamesake() throws IOException {
        run(insert(7, 1));
        store.want(LATE, new Relation(new RelationName("public", "items"), ITEMS.schema()));
        run(insert(8, 2));

        assertThat(store.refused().get(LATE).code()).isEqualTo(SQL_AMBIGUOUS_NAME);
        assertThat(store.rows(0)).hasSize(2);
    }

    @Test
    void aStoreWithoutItsPositionStartsOverFromAnyFile() throws IOException {
        run(snapshotRow(1, "last"), insert(7, 2));
        store.startOver();
        write("");
        run(snapshotRow(3, "last"), insert(7, 4));

        assertThat(store.transactions()).containsExactly("snapshot", "7", "snapshot", "7");
        assertThat(store.rows(0)).containsExactly(List.of("3", "s"), List.of("4", "a"));
    }

    @Test
    void aKeylessTableIsWholeOnceNoRowIsOlderThanItsAddedColumn() throws IOException {
        run(part("c", "null", "{'id':1}"), part("t", "null", "null"));
        run(part("c", "null", "{'id':2}"), part("d", "{'id':2}", "null"));
        run(part("c", "null", item(3, "a")), part("u", item(3, "a"), item(3, "b")));
        store.want(LATE, KEYLESS_PARTS);
        run();

        assertThat(store.rows(LATE)).containsExactly(List.of("3", "b"));
        assertThat(store.alterations()).isEmpty();
    }

    @Test
    void aKeylessTableWhoseOlderRowsChangedAfterAColumnWasAddedIsRefused() throws IOException {
        run(part("c", "null", "{'id':1}"), part("u", "{'id':1,'name':null}", item(1, "a")));
        store.want(LATE, KEYLESS_PARTS);
        run();

        assertThat(refused(LATE, ROW_UNIDENTIFIED, 2).facts()).containsEntry(Fact.COLUMN, "name");
    }

    @Test
    void aKeylessTableThatKeepsOlderRowsGoesOnWithoutTheAddedColumn() throws IOException {
        run(part("c", "null", "{'id':1}"), part("c", "null", item(2, "a")));
        store.want(LATE, KEYLESS_PARTS);
        run(part("d", "{'id':1,'name':null}", "null"));

        assertThat(store.rows(LATE)).containsExactly(List.of("2", "<altered>"));
        assertThat(store.alterations())
                .containsExactly(
                        new MemoryStore.Alteration(LATE, Set.of("name"), "(id, name), with rows that lack name"));
    }

    private static String part(String op, String before, String after) {
        return ofParts(event(op, before, after, ""));
    }

    private static Relation named(String name) {
        return new Relation(RelationName.of(name), ITEMS.schema());
    }

    private LockstepException refused(int table, ErrorCode code, long line) {
        assertThat(store.refused()).containsKey(table);
        LockstepException cause = store.refused().get(table);
        assertThat(cause.code()).as(cause.report()).isEqualTo(code);
        assertThat(cause.facts()).containsEntry(Fact.LINE, "" + line);
        return cause;
    }
}
