package dev.lockstep.debezium.json.internal.file;

import static dev.lockstep.debezium.json.internal.Events.begin;
import static dev.lockstep.debezium.json.internal.Events.end;
import static dev.lockstep.debezium.json.internal.Events.event;
import static dev.lockstep.debezium.json.internal.Events.insert;
import static dev.lockstep.debezium.json.internal.Events.item;
import static dev.lockstep.debezium.json.internal.Events.json;
import static dev.lockstep.debezium.json.internal.Events.lines;
import static dev.lockstep.debezium.json.internal.Events.markedInsert;
import static dev.lockstep.debezium.json.internal.Events.snapshotRow;
import static dev.lockstep.format.error.ErrorCode.EVENT_OUT_OF_ORDER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class TransactionGrouperTest extends EventFileFixture {
    @Test
    void beginAndEndBoundATransactionWhoseIdIsTheXid() throws IOException {
        run(snapshotRow(1, "first"), snapshotRow(2, "last"));
        run(begin(7), markedInsert(7, 3), "null", markedInsert(7, 4), end(7, 2));

        assertThat(store.transactions()).containsExactly("snapshot", "7");
        assertThat(store.changes()).containsExactly(List.of("+1 s", "+2 s"), List.of("+3 a", "+4 a"));
        assertThat(notices).singleElement().asString().contains("bounded by their BEGIN and END");
    }

    @Test
    void aTransactionWithoutItsEndWaits() throws IOException {
        run(begin(7), markedInsert(7, 1));
        assertThat(store.changes()).containsExactly(List.of());
        assertThat(notices).contains("Transaction 7 has no END yet, so it waits.");

        run(markedInsert(7, 2), end(7, 2));
        assertThat(store.changes()).containsExactly(List.of(), List.of("+1 a", "+2 a"));
    }

    @Test
    void aRepeatedBeginStartsTheTransactionAgain() throws IOException {
        run(begin(7), markedInsert(7, 1), begin(7), markedInsert(7, 1), markedInsert(7, 2), end(7, 2));
        assertThat(store.changes()).containsExactly(List.of(), List.of("+1 a", "+2 a"));
    }

    @Test
    void endCountsEventsOfOtherTablesAndMessages() throws IOException {
        String other = markedInsert(7, 2).replace("items", "audit");
        String message = json("{'op':'m','source':{'schema':'','table':''},'message':{'prefix':'hb'}}");
        run(begin(7), markedInsert(7, 1), other, message, end(7, 3));

        assertThat(store.changes()).containsExactly(List.of(), List.of("+1 a"));
        assertThat(notices).anyMatch(notice -> notice.contains("public.audit are skipped"));
    }

    @Test
    void aLostEventIsNoticedAtTheEnd() {
        LockstepException error = refusal(EVENT_OUT_OF_ORDER, 3, begin(7), markedInsert(7, 1), end(7, 2));

        assertThat(error.plainMessage()).isEqualTo("END counts 2 events, but the transaction has 1");
        assertThat(error.facts()).containsEntry(Fact.TRANSACTION, "7");
        assertThat(store.transactions()).containsExactly("snapshot");
    }

    @Test
    void misplacedMarkersAndEventsAreRefused() throws IOException {
        String whole = lines(begin(7), markedInsert(7, 1), end(7, 1));
        List<List<String>> continuations = List.of(
                List.of(begin(8), markedInsert(8, 2), begin(9)),
                List.of(begin(8), markedInsert(9, 2)),
                List.of(begin(8), end(9, 0)),
                List.of(markedInsert(8, 2)),
                List.of(end(8, 0)),
                List.of(begin(7), begin(8)));
        for (List<String> rest : continuations) {
            write(whole);
            refusal(EVENT_OUT_OF_ORDER, 3 + rest.size(), rest.toArray(String[]::new));
            assertThat(store.transactions()).containsExactly("snapshot", "7");
        }
    }

    @Test
    void withoutMarkersTheSourcesIdGroupsEvents() throws IOException {
        run(insert(7, 1), insert(7, 2), insert(5, 3));

        assertThat(store.transactions()).containsExactly("snapshot", "7", "5");
        assertThat(store.changes()).containsExactly(List.of(), List.of("+1 a", "+2 a"), List.of("+3 a"));
        assertThat(notices).singleElement().asString().contains("one transaction id");
    }

    @Test
    void aGtidOrATransactionBlockIsAnIdToo() throws IOException {
        String gtid = event("c", "null", item(1, "a"), ",'gtid':'8683e336-00:49'");
        run(gtid, gtid, markedInsert(7, 2), markedInsert(7, 3));
        assertThat(store.transactions()).containsExactly("snapshot", "8683e336-00:49", "7");
    }

    @Test
    void withoutAnyIdEachEventIsATransaction() throws IOException {
        run(event("c", "null", item(1, "a"), ""), event("u", "null", item(1, "b"), ""));

        assertThat(store.transactions()).containsExactly("snapshot", null, null);
        assertThat(store.changes()).containsExactly(List.of(), List.of("+1 a"), List.of("~1 b"));
        assertThat(notices).singleElement().asString().contains("each is a transaction of its own");
    }

    @Test
    void anIdThatTheEndOfTheInputClosedCannotGoOn() throws IOException {
        run(insert(7, 1));
        assertThat(refusal(EVENT_OUT_OF_ORDER, 2, insert(7, 2)).facts()).containsEntry(Fact.TRANSACTION, "7");
        assertThat(store.changes()).containsExactly(List.of(), List.of("+1 a"));
    }

    @Test
    void interleavedTransactionsAreRefused() {
        refusal(EVENT_OUT_OF_ORDER, 3, insert(7, 1), insert(8, 2), insert(7, 3));
        assertThat(store.transactions()).containsExactly("snapshot", "7");
    }

    @Test
    void theCommitTimeIsTheSources() throws IOException {
        run(
                event("r", "null", item(1, "s"), ",'ts_ms':1700000000000"),
                event("c", "null", item(2, "a"), ",'txId':7,'ts_ms':1700000001234,'ts_us':1700000001234567"),
                begin(8),
                event("c", "null", item(3, "a"), ",'ts_ms':1700000002000"),
                json("{'status':'END','id':'8:9','event_count':1,'ts_ms':1700000003000}"));

        assertThat(store.versions())
                .extracting(version -> version.time().toString())
                .containsExactly("2023-11-14T22:13:20Z", "2023-11-14T22:13:21.234567Z", "2023-11-14T22:13:23Z");
    }

    @Test
    void oldReleasesSendSnapshotRowsAsInsertsAndMarkNoneAsLast() throws IOException {
        run(
                event("c", "null", item(1, "s"), ",'snapshot':'true'"),
                event("c", "null", item(2, "s"), ",'snapshot':true"),
                event("c", "null", item(3, "a"), ",'snapshot':'false'"));
        assertThat(store.changes()).containsExactly(List.of("+1 s", "+2 s"), List.of("+3 a"));
    }

    @Test
    void theEndOfTheInputClosesAnUnmarkedSnapshotForGood() throws IOException {
        run(snapshotRow(1, "true"));
        refusal(EVENT_OUT_OF_ORDER, 2, snapshotRow(2, "true"));
        assertThat(store.changes()).containsExactly(List.of("+1 s"));
    }

    @Test
    void aMarkedSnapshotWaitsForItsLastRow() throws IOException {
        run(snapshotRow(1, "first"), snapshotRow(2, "true"));
        assertThat(store.position()).isEmpty();
        assertThat(notices).singleElement().asString().contains("no row marked last");

        run(snapshotRow(3, "last"));
        assertThat(store.changes()).containsExactly(List.of("+1 s", "+2 s", "+3 s"));
    }

    @Test
    void aSnapshotIsWholeOnceEachCapturedTableIs() throws IOException {
        run(snapshotRow(1, "first"), snapshotRow(2, "last_in_data_collection"));
        assertThat(store.changes()).containsExactly(List.of("+1 s", "+2 s"));
    }

    @Test
    void anIncrementalSnapshotIsRefused() {
        refusal(EVENT_OUT_OF_ORDER, 1, snapshotRow(1, "incremental"));
        assertThat(store.position()).isEmpty();
    }

    @Test
    void inputWithNoEventCommitsNothing() throws IOException {
        run("", "null", json("{'schema':null,'payload':null}"), json("{'ts_ms':1700000000000}"));
        run(json("{'source':{'table':'items'},'ddl':'CREATE TABLE items (id int)','tableChanges':[]}"));

        assertThat(store.position()).isEmpty();
        assertThat(notices).containsExactly("The input has no event yet.", "The input has no event yet.");
    }
}
