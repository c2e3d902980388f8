package dev.lockstep.debezium.json.internal.file;

import static dev.lockstep.debezium.json.internal.Events.PARTS;
import static dev.lockstep.debezium.json.internal.Events.begin;
import static dev.lockstep.debezium.json.internal.Events.end;
import static dev.lockstep.debezium.json.internal.Events.event;
import static dev.lockstep.debezium.json.internal.Events.insert;
import static dev.lockstep.debezium.json.internal.Events.item;
import static dev.lockstep.debezium.json.internal.Events.markedInsert;
import static dev.lockstep.debezium.json.internal.Events.ofParts;
import static dev.lockstep.debezium.json.internal.Events.snapshotRow;
import static dev.lockstep.format.error.ErrorCode.EVENT_OUT_OF_ORDER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.debezium.json.internal.Events;
import dev.lockstep.debezium.json.internal.MemoryStore;
import dev.lockstep.debezium.json.internal.event.ConnectorSettings;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a restarted connector sends: earlier records again, or a second snapshot. */
class RedeliveryTest extends EventFileFixture {
    private static final int SNAPSHOT_ROWS = 8;
    private static final Pattern GTID = Pattern.compile("([\\w-]{36}:)(\\d+)");
    private static final Pattern GTID_AS_ID = Pattern.compile("\"id\":\"[\\w-]{36}:(\\d+)\"");
    private static final Pattern GTID_AND_PLACE =
            Pattern.compile("\"gtid\":\"[\\w-]{36}:(\\d+)\",(\"file\":\"[^\"]*\"),\"pos\":\\d+");

    private static List<String> recording(String name, String form) throws IOException {
        String text = RecordingsTest.resource(name + ".schemaless.jsonl");
        if (form.equals("without GTIDs")) {
            text = GTID_AS_ID.matcher(text).replaceAll("\"id\":\"file=binlog.000001,pos=$1000\"");
            text = GTID_AND_PLACE.matcher(text).replaceAll("\"gtid\":null,$2,\"pos\":$1000");
        } else if (form.equals("of a group")) {
            // Three members take turns, each with a block of its own.
            text = GTID.matcher(text).replaceAll(gtid -> {
                int number = Integer.parseInt(gtid.group(2));
                return gtid.group(1) + (number % 3 * 1_000_000 + number / 3);
            });
        } else if (form.equals("with empty transactions")) {
            text = text.replaceAll("(?m)^\\{\"status\":\"END\",\"id\":\"(\\d+[05])\".*", Events.json("""
                    $0
                    {'status':'BEGIN','id':'9$1'}
                    {'status':'END','id':'9$1','event_count':0}"""));
        } else if (form.equals("without markers")) {
            text = text.replaceAll("(?m)^\\{\"status\".*\n", "")
                    .replaceAll("\"transaction\":\\{[^}]*}", "\"transaction\":null");
        }
        return text.lines().toList();
    }

    private void startShop() throws IOException {
        settings = RecordingsTest.RECORDED;
        write("");
        store = RecordingsTest.shop(Type.of(Kind.TIMESTAMPTZ));
        store.useScratch(file.getParent());
    }

    @ParameterizedTest
    @CsvSource({
        "pg-shop, whole",
        "pg-shop, without markers",
        "pg-shop-1.9, whole",
        "pg-shop-1.9, with empty transactions",
        "pg-shop-1.9, without markers",
        "mysql-shop, whole",
        "mysql-shop, of a group",
        "mysql-shop, without GTIDs",
        "mysql-shop, without markers"
    })
    void aConnectorMayGoBackFromAnyRecordToAnyEarlierOne(String name, String form) throws IOException {
        List<String> records = recording(name, form);
        startShop();
        run(records.toArray(String[]::new));
        MemoryStore once = store;
        Random random = new Random(6);
        for (int round = 0; round < 30; round++) {
            int crash = SNAPSHOT_ROWS + 6 + random.nextInt(records.size() - SNAPSHOT_ROWS - 5);
            int restart = SNAPSHOT_ROWS + random.nextInt(crash - SNAPSHOT_ROWS - 5);
            startShop();
            String[] first = records.subList(0, crash).toArray(String[]::new);
            // Without END, the end of the input would close a transaction that is not whole.
            if (round % 2 == 0 && !form.equals("without markers")) {
                run(first);
            } else {
                append(Events.lines(first));
            }
            run(records.subList(restart, records.size()).toArray(String[]::new));
            assertThat(store.versions())
                    .as("from %d back to %d", crash, restart)
                    .isEqualTo(once.versions());

            store.tables().forEach(table -> store.want(table.number(), table.relation()));
            run();
            for (int table = 0; table < 3; table++) {
                assertThat(store.rows(table))
                        .as("read again, from %d back to %d", crash, restart)
                        .isEqualTo(once.rows(table));
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "pg-shop, whole",
        "pg-shop, without markers",
        "pg-shop-1.9, whole",
        "mysql-shop, whole",
        "mysql-shop, of a group",
        "mysql-shop, without markers"
    })
    void aLaterRunKnowsRepeatsToo(String name, String form) throws IOException {
        List<String> records = recording(name, form);
        startShop();
        run(records.toArray(String[]::new));
        List<MemoryStore.Version> once = store.versions();

        run(records.subList(SNAPSHOT_ROWS, records.size()).toArray(String[]::new));

        assertThat(store.versions()).isEqualTo(once);
        assertThat(notices).anyMatch(notice -> notice.contains("sent again are dropped"));
    }

    @Test
    void gtidsNeedNotRise() throws IOException {
        startShop();
        run(recording("mysql-shop", "whole").toArray(String[]::new));
        List<List<String>> rising = store.changes();

        startShop();
        run(recording("mysql-shop", "of a group").toArray(String[]::new));
        assertThat(store.changes()).isEqualTo(rising);
    }

    @Test
    void aPositionWithoutGtidsStandsForAllUpToItsLast() throws IOException {
        List<String> records = recording("mysql-shop", "whole");
        startShop();
        run(records.toArray(String[]::new));
        List<MemoryStore.Version> once = store.versions();
        store.commit(null, null, store.position().orElseThrow().replaceAll("~[^:]+", ""));

        run(records.subList(SNAPSHOT_ROWS, records.size()).toArray(String[]::new));
        assertThat(store.versions()).isEqualTo(once);
    }

    @Test
    void theLastEndMayComeAgainAlone() throws IOException {
        run(begin(7), markedInsert(7, 1), end(7, 1), end(7, 1), begin(8), markedInsert(8, 2), end(8, 1));

        assertThat(store.transactions()).containsExactly("snapshot", "7", "8");
    }

    @Test
    void whatGoesBackAndDoesNotCatchUpIsNoRepeat() throws IOException {
        refusal(EVENT_OUT_OF_ORDER, 4, atPlace(1, 200, 0), atPlace(2, 300, 0), atPlace(3, 100, 0));
        refusal(EVENT_OUT_OF_ORDER, 4, atPlace(4, 400, 0));
    }

    @Test
    void anEarlierPlaceAtALaterTimeIsInTheLogOfAnotherServer() throws IOException {
        run(atPlace(1, 200, 1_000), atPlace(2, 100, 60_000));

        assertThat(store.rows(0)).hasSize(2);
    }

    private static String atPlace(int id, int position, long millis) {
        return event(
                "c", "null", item(id, "a"), ",'file':'bin.000001','pos':" + position + ",'row':0,'ts_ms':" + millis);
    }

    @Test
    void aSecondSnapshotReplacesAllTablesOnceItIsSaidToBeWhole() throws IOException {
        store.want(1, PARTS);
        run(snapshotRow(1, "first"), ofParts(snapshotRow(1, "last")), begin(7), markedInsert(7, 2), end(7, 1));
        assertThat(refusal(EVENT_OUT_OF_ORDER, 8, begin(8), markedInsert(8, 3), snapshotRow(2, "first")))
                .hasMessageContaining("--debezium snapshot.mode=always");

        settings = ConnectorSettings.of(Map.of("snapshot.mode", "always"));
        run();
        assertThat(store.transactions()).containsExactly("snapshot", "7");
        run(snapshotRow(3, "last"), begin(9), markedInsert(9, 4), end(9, 1));

        // The run that ended within the snapshot has left the tables wanted, so they were read again first.
        List<List<String>> rows = List.of(List.of("2", "s"), List.of("3", "s"), List.of("4", "a"));
        assertThat(store.transactions()).containsExactly("snapshot", "7", "repair", "repair", "9");
        assertThat(store.rows(0)).isEqualTo(rows);
        assertThat(store.rows(1)).isEmpty();

        store.want(0, Events.ITEMS);
        run();
        assertThat(store.refused()).isEmpty();
        assertThat(store.rows(0)).isEqualTo(rows);
    }

    @Test
    void aSnapshotThatStartsAgainCountsOnce() throws IOException {
        store = new MemoryStore(Events.KEYLESS_ITEMS);
        refusal(EVENT_OUT_OF_ORDER, 2, snapshotRow(1, "first"), snapshotRow(1, "first"), snapshotRow(2, "last"));

        settings = ConnectorSettings.of(Map.of("snapshot.mode", "when_needed"));
        run();
        assertThat(store.changes()).containsExactly(List.of("+1 s", "+2 s"));
    }

    @Test
    void theRestOfASnapshotThatWasClosedIsNoSecondOne() throws IOException {
        settings = ConnectorSettings.of(Map.of("snapshot.mode", "always"));
        run(snapshotRow(1, "true"));

        refusal(EVENT_OUT_OF_ORDER, 2, snapshotRow(2, "last"));
    }

    @Test
    void aConnectorThatTakesSignalsMaySnapshotPartOfATable() {
        settings = ConnectorSettings.of(Map.of("snapshot.mode", "always", "signal.data.collection", "public.signals"));

        refusal(EVENT_OUT_OF_ORDER, 2, insert(7, 1), snapshotRow(2, "last"));
    }
}
