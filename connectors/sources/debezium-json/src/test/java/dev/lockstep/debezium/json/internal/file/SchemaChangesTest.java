package dev.lockstep.debezium.json.internal.file;

import static dev.lockstep.debezium.json.internal.Events.KEYLESS_ITEMS;
import static dev.lockstep.debezium.json.internal.Events.PARTS;
import static dev.lockstep.debezium.json.internal.Events.event;
import static dev.lockstep.debezium.json.internal.Events.insert;
import static dev.lockstep.debezium.json.internal.Events.item;
import static dev.lockstep.debezium.json.internal.Events.ofParts;
import static dev.lockstep.debezium.json.internal.Events.typed;
import static dev.lockstep.format.error.ErrorCode.SCHEMA_CHANGED;
import static dev.lockstep.format.error.ErrorCode.VALUE_INVALID;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.debezium.json.internal.MemoryStore;
import dev.lockstep.debezium.json.internal.MemoryStore.Alteration;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SchemaChangesTest extends EventFileFixture {
    @Test
    void aRenamedColumnIsReportedOnceBeforeItsEvent() throws IOException {
        run(insert(7, 1), change("u", "null", "{'id':1,'title':'a'}"), change("c", "null", "{'id':2,'title':'b'}"));

        assertThat(store.alterations()).containsExactly(new Alteration(0, Set.of("name"), "(id, title)"));
        assertThat(store.changes()).endsWith(List.of("+1 a"), List.of("~1 <altered>"), List.of("+2 <altered>"));
    }

    @Test
    void aRetypedColumnIsReportedWithItsTypesAndItsValuesStopNoLaterRun() throws IOException {
        run(
                typed("int32", "string", insert(7, 1)),
                typed("int32", "double", change("c", "null", "{'id':2,'name':1.5}")));
        run(change("c", "null", "{'id':3,'name':[]}"));

        assertThat(store.alterations()).containsExactly(new Alteration(0, Set.of("name"), "(id int32, name double)"));
        assertThat(store.rows(0)).extracting(row -> row.get(0)).containsExactly("1", "2", "3");
    }

    @Test
    void anExtraFieldAWiderIntegerAndADeleteWithOnlyItsKeyDisturbNobody() throws IOException {
        run(
                change("c", "null", "{'id':1,'extra':true,'name':'a'}"),
                typed("int64", "string", change("c", "null", item(2, "b"))),
                change("u", "{'id':2}", item(2, "c")),
                change("d", "{'id':1}", "null"));

        assertThat(store.alterations()).isEmpty();
        assertThat(store.rows(0)).containsExactly(List.of("2", "c"));
    }

    @Test
    void aKeylessTableGoesOnWhicheverEventShowsTheDrop() throws IOException {
        for (String first : List.of(change("d", "{'id':1}", "null"), change("u", "{'id':1}", "{'id':3}"))) {
            write("");
            store = new MemoryStore(KEYLESS_ITEMS);
            run(insert(7, 1), insert(7, 2), first, change("d", "{'id':2}", "null"));

            assertThat(store.alterations()).containsExactly(new Alteration(0, Set.of("name"), "(id)"));
            assertThat(store.rows(0)).extracting(row -> row.get(0)).doesNotContain("1", "2");
        }
    }

    @Test
    void aKeylessTableGoesOnWhenAColumnThatItsSnapshotLackedIsAdded() throws IOException {
        store = new MemoryStore(KEYLESS_ITEMS);
        run(change("r", "null", "{'id':1}"), change("u", item(1, "a"), item(2, "a")));

        assertThat(store.rows(0)).containsExactly(List.of("2", "<altered>"));
    }

    @Test
    void anUpdateFillsInAColumnThatTheSnapshotLacked() throws IOException {
        run(change("r", "null", "{'id':1}"), change("u", "null", item(1, "a")));

        assertThat(store.changes()).containsExactly(List.of("+1 <missing>"), List.of("~1 a"));
        assertThat(store.alterations()).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("changesOfTheKey")
    void aChangedKeyLosesItsTableAlone(String changed) throws IOException {
        store.want(1, PARTS);
        run(insert(7, 1), changed, change("c", "null", "{'id':'bad','name':'a'}"), ofParts(insert(9, 1)));

        assertThat(store.lost()).containsOnlyKeys(0);
        LockstepException cause = store.lost().get(0);
        assertThat(cause.code()).isEqualTo(SCHEMA_CHANGED);
        assertThat(cause)
                .hasMessageContaining("(id integer NOT NULL, name text, key (id))")
                .hasMessageContaining("now have (");
        assertThat(cause.facts()).containsEntry(Fact.TABLE, "items").containsEntry(Fact.COLUMN, "id");
        assertThat(store.rows(1)).containsExactly(List.of("1", "a"));
    }

    static List<String> changesOfTheKey() {
        return List.of(
                change("c", "null", "{'code':2,'name':'a'}"),
                change("d", "{'code':1}", "null"),
                typed("double", "string", change("u", "null", "{'id':1.0,'name':'b'}")),
                typed("string", "string", change("d", "{'id':'1'}", "null")));
    }

    @Test
    void aBadLineAltersNothingSoItCanBeMended() throws IOException {
        refusal(VALUE_INVALID, 1, change("c", "null", "{'id':'one'}"));
        write("");
        run(insert(7, 1));

        assertThat(store.rows(0)).containsExactly(List.of("1", "a"));
    }

    private static String change(String op, String before, String after) {
        return event(op, before, after, "");
    }
}
