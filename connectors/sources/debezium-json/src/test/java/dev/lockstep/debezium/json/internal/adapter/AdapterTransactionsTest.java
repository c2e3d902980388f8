package dev.lockstep.debezium.json.internal.adapter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lockstep.debezium.json.internal.Events;
import dev.lockstep.debezium.json.internal.MemoryStore;
import dev.lockstep.debezium.json.internal.event.ConnectorSettings;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the adapter of a DebeziumEngine refuses, and what it must not. */
class AdapterTransactionsTest {
    private static final ConnectorSettings TOLD = ConnectorSettings.of(Map.of("skipped.operations", "none"));
    private static final String SNAPSHOT = Events.snapshotRow(1, "last");

    private final MemoryStore store = new MemoryStore(Events.ITEMS);

    private void run(ConnectorSettings settings, String records) {
        AdapterTransactions run = new AdapterTransactions(store, settings, notice -> {});
        run.take(records.lines()
                .map(record -> Events.json(record).getBytes(UTF_8))
                .toList());
    }

    private LockstepException refusal(ConnectorSettings settings, String records) {
        return catchThrowableOfType(LockstepException.class, () -> run(settings, records));
    }

    /** One insert, whose key is also the transaction's id. */
    private static String transaction(int id, int previousCommit, int commit) {
        return """
                {'status':'BEGIN','id':'%1$d:%4$d'}
                {'op':'c','after':{'id':%1$d,'name':'a'},'transaction':{'id':'%1$d:%4$d','total_order':1},\
                'source':{'schema':'public','table':'items','lsn':%4$d,'sequence':'[\\'%2$d\\',\\'%4$d\\']'}}
                {'status':'END','id':'%1$d:%3$d','event_count':1}
                """.formatted(id, previousCommit, commit, commit - 1);
    }

    private List<String> keys() {
        return store.rows(0).stream().map(row -> row.get(0)).toList();
    }

    @Test
    void onlyANewStoreMustBeToldOfTruncates() {
        LockstepException error = refusal(ConnectorSettings.NONE, SNAPSHOT);
        assertThat(error.code()).isEqualTo(ErrorCode.CONNECTOR_SETUP);
        assertThat(error.report()).contains("skipped.operations=none");
        assertThat(store.position()).isEmpty();

        run(TOLD, SNAPSHOT);
        run(ConnectorSettings.NONE, transaction(2, 50, 100));
        assertThat(keys()).containsExactly("1", "2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"d", "t,u", "c"})
    void aConnectorThatSkipsChangesIsRefused(String skipped) {
        LockstepException error = catchThrowableOfType(
                LockstepException.class, () -> ConnectorSettings.of(Map.of("skipped.operations", skipped)));
        assertThat(error.code()).isEqualTo(ErrorCode.CONNECTOR_SETUP);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sqlserver", "oracle", "mysql"})
    void anotherConnectorIsRefused(String connector) {
        String row = Events.event("r", "null", Events.item(1, "a"), ",'connector':'" + connector + "'");
        assertThat(refusal(TOLD, row).code()).isEqualTo(ErrorCode.CONNECTOR_SETUP);
        assertThat(store.position()).isEmpty();
    }

    @Test
    void aCommitThatTheStoreLacksIsRefused() {
        run(TOLD, SNAPSHOT + '\n' + transaction(2, 50, 100));

        assertThat(refusal(TOLD, transaction(4, 200, 300)).code()).isEqualTo(ErrorCode.SOURCE_MISMATCH);
        run(TOLD, transaction(3, 100, 200) + transaction(4, 200, 300));
        assertThat(keys()).containsExactly("1", "2", "3", "4");
    }

    @Test
    void aPositionOfAnEarlierReleaseGoesOnAfterAMessageThatItDidNotCount() {
        run(TOLD, SNAPSHOT);
        store.commit(null, null, "engine1:100::items=public");

        run(ConnectorSettings.NONE, transaction(2, 50, 100) + transaction(3, 150, 200));
        assertThat(keys()).containsExactly("1", "3");
    }
}
