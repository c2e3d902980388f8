package dev.lockstep.debezium.json.internal.file;

import static dev.lockstep.debezium.json.internal.Events.ITEMS;
import static dev.lockstep.debezium.json.internal.Events.event;
import static dev.lockstep.debezium.json.internal.Events.insert;
import static dev.lockstep.debezium.json.internal.Events.item;
import static dev.lockstep.format.error.ErrorCode.ROW_UNIDENTIFIED;
import static dev.lockstep.format.error.ErrorCode.SQL_AMBIGUOUS_NAME;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.debezium.json.internal.MemoryStore;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TableRouterTest extends EventFileFixture {
    @Test
    void aTableWithoutASchemaKeepsToTheFirstOneAcrossRuns() throws IOException {
        run(insert(7, 1).replace("public", "we:ird,=é"));
        run(insert(8, 2).replace("public", "we:ird,=é"));

        assertThat(refusal(SQL_AMBIGUOUS_NAME, 3, insert(9, 3))).hasMessageContaining("both we:ird,=é and public");
        assertThat(store.transactions()).containsExactly("snapshot", "7", "8");
    }

    @Test
    void aTableWithASchemaTakesOnlyItsOwnEvents() throws IOException {
        store = new MemoryStore(itemsIn("archive"), itemsIn("public"));
        run(
                insert(7, 1),
                insert(7, 2).replace("public", "archive"),
                insert(7, 3).replace("public", "other"));

        assertThat(store.rows(0)).containsExactly(List.of("2", "a"));
        assertThat(store.rows(1)).containsExactly(List.of("1", "a"));
    }

    @Test
    void anEventWithoutASchemaMustFitOneTable() {
        store = new MemoryStore(itemsIn("archive"), itemsIn("public"));
        refusal(SQL_AMBIGUOUS_NAME, 1, insert(7, 1).replace("schema", "unknown"));
        assertThat(store.rows(0)).isEmpty();
    }

    @Test
    void valuesOfOtherTablesAreNeverDecoded() throws IOException {
        run(event("c", "null", "{'id':'no integer'}", ",'txId':7").replace("items", "audit"), insert(8, 1));
        assertThat(store.transactions()).containsExactly("snapshot", "8");
    }

    @Test
    void nullMissingAndUnchangedStayDistinctInAnyFieldOrder() throws IOException {
        run(
                event("r", "null", "{'id':3}", ""),
                event("c", "null", "{'name':'kept','extra':[{}],'id':1}", ",'txId':7"),
                event("c", "null", "{'id':2,'name':null}", ",'txId':7"),
                event("u", "null", item(1, "__debezium_unavailable_value"), ",'txId':7"));

        assertThat(store.changes())
                .containsExactly(List.of("+3 <missing>"), List.of("+1 kept", "+2 null", "~1 <unchanged>"));
    }

    @Test
    void fieldNamesMayBeEscapedOrVeryMany() throws IOException {
        String many =
                IntStream.range(0, 10_000).mapToObj(i -> "'f" + i + "':0,").collect(Collectors.joining());
        run(
                insert(7, 1),
                event("c", "null", "{'\\u0069d' : 2, 'names':0, 'name':'b'}", ",'txId':7"),
                event("c", "null", "{" + many + "'id':3,'name':'c'}", ",'txId':7"),
                insert(7, 4));

        assertThat(store.changes().get(1)).containsExactly("+1 a", "+2 b", "+3 c", "+4 a");
    }

    @Test
    void aSnapshotHasNoPlaceholders() throws IOException {
        run(event("r", "null", item(1, "__debezium_unavailable_value"), ""));
        assertThat(store.changes()).containsExactly(List.of("+1 __debezium_unavailable_value"));
    }

    @Test
    void aTableWithoutAKeyNeedsTheWholeOldRow() throws IOException {
        store = new MemoryStore(
                MemoryStore.table(ITEMS.name(), 0, ITEMS.schema().columns().toArray(Column[]::new)));
        run(insert(7, 1), event("c", "null", item(1, "b"), ""), event("u", item(1, "b"), item(1, "c"), ""));
        assertThat(store.rows(0)).containsExactly(List.of("1", "a"), List.of("1", "c"));

        refusal(ROW_UNIDENTIFIED, 4, event("u", "null", item(1, "d"), ""));
    }

    private static Relation itemsIn(String schema) {
        return new Relation(new RelationName(schema, "items"), ITEMS.schema());
    }
}
