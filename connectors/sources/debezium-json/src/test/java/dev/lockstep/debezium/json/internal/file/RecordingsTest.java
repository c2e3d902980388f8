package dev.lockstep.debezium.json.internal.file;

import static dev.lockstep.debezium.json.internal.MemoryStore.column;
import static dev.lockstep.debezium.json.internal.MemoryStore.table;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.debezium.json.internal.MemoryStore;
import dev.lockstep.debezium.json.internal.MemoryTable;
import dev.lockstep.debezium.json.internal.event.ConnectorSettings;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.spi.internal.source.TypedTable;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real output of Debezium, checked against the database's own end state. */
class RecordingsTest extends EventFileFixture {
    private static final Pattern CSV_FIELD = Pattern.compile("\\G(?:\"((?:[^\"]++|\"\")*+)\"|([^,\n]*))([,\n])");

    /** How the connector and its converter were set. */
    static final ConnectorSettings RECORDED =
            ConnectorSettings.of(Map.of("time.precision.mode", "adaptive", ConnectorSettings.KEEP_NULLS, "false"));

    RecordingsTest() {
        settings = RECORDED;
    }

    @ParameterizedTest
    @ValueSource(strings = {"schemaless", "schemas"})
    void postgresReplaysToItsEndStateThoughItArrivesLineByLine(String form) throws IOException {
        store = shop(Type.of(Kind.TIMESTAMPTZ));
        for (String line : resource("pg-shop." + form + ".jsonl").lines().toList()) {
            run(line);
        }
        assertThat(store.versions()).hasSize(1 + 30);
        assertThat(store.changes().get(0)).hasSize(8);
        assertThat(store.transactions()).startsWith("snapshot", "775", "776");
        assertEndState("pg-shop");
    }

    @Test
    void aDefaultThatMayStandForNullStopsTheRunUntilTheConverterIsKnown() throws IOException {
        store = shop(Type.of(Kind.TIMESTAMPTZ));
        settings = ConnectorSettings.NONE;
        assertThat(refusal(ErrorCode.VALUE_INVALID, 1, resource("pg-shop.schemas.jsonl"))
                        .report())
                .contains("\"EU\" is the column's default", "replace.null.with.default=false", "column: region");

        settings = RECORDED;
        run();
        assertEndState("pg-shop");
    }

    @Test
    void mysqlReplaysToItsEndState() throws IOException {
        store = shop(Type.timestamp(Kind.TIMESTAMP, 6));
        run(resource("mysql-shop.schemaless.jsonl"));

        assertThat(store.versions()).hasSize(1 + 28 + 3);
        assertThat(notices).hasSize(1);
        assertEndState("mysql-shop");
    }

    @ParameterizedTest
    @ValueSource(strings = {"schemaless", "schemas"})
    void eachTypeIsReadAsPostgresPrintsIt(String form) throws IOException {
        store = new MemoryStore(table(
                RelationName.of("zoo"),
                1,
                column("id", Type.INTEGER),
                column("f8", Type.DOUBLE),
                column("d", Type.of(Kind.DATE)),
                column("ts", Type.of(Kind.TIMESTAMP)),
                column("ts3", Type.timestamp(Kind.TIMESTAMP, 3)),
                column("tstz", Type.of(Kind.TIMESTAMPTZ)),
                column("u", Type.of(Kind.UUID)),
                column("e", Type.TEXT),
                column("i2", Type.of(Kind.SMALLINT)),
                column("i8", Type.BIGINT),
                column("by", Type.of(Kind.BYTEA)),
                column("dflt", Type.INTEGER)));
        run(resource("pg-types." + form + ".jsonl"));
        assertEndState("pg-types");
    }

    @ParameterizedTest
    @ValueSource(strings = {"schemaless", "schemas"})
    void whatDebeziumLosesOrLeavesOutIsNotInvented(String form) throws IOException {
        store = new MemoryStore(table(
                RelationName.of("zoo"),
                1,
                column("id", Type.INTEGER),
                column("n122", Type.numeric(12, 2)),
                column("nfree", Type.NUMERIC),
                column("b", Type.BOOLEAN),
                column("ia", Type.arrayOf(Type.INTEGER)),
                column("gen", Type.INTEGER)));
        run(resource("pg-types." + form + ".jsonl"));

        assertThat(store.rows(0))
                .contains(
                        List.of("1", "1234.50", "3.14", "true", "{1,NULL,3}", MemoryTable.ALTERED),
                        Arrays.asList("15", "-0.01", "100", null, "<undecodable>", MemoryTable.ALTERED));
        // PostgreSQL has a generated column in the snapshot, but not in the stream.
        assertThat(store.changes().get(0)).contains("+1 1234.50 3.14 true {1,NULL,3} 2");
        assertThat(store.alterations())
                .extracting(MemoryStore.Alteration::columns)
                .containsExactly(Set.of("gen"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"schemaless", "schemas"})
    void ofAnAddedAndADroppedColumnOnlyTheDroppedOneIsReported(String form) throws IOException {
        store = new MemoryStore(table(
                RelationName.of("evolve"),
                1,
                column("id", Type.INTEGER),
                column("a", Type.TEXT),
                column("b", Type.INTEGER)));
        run(resource("pg-types." + form + ".jsonl"));

        assertThat(store.changes())
                .containsExactly(
                        List.of("+1 seed <missing>"),
                        List.of("+2 two null"),
                        List.of("+3 <altered> 33"),
                        List.of("+4 <altered> 44"));
        assertThat(store.alterations())
                .extracting(MemoryStore.Alteration::columns)
                .containsExactly(Set.of("a"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"schemaless", "schemas"})
    void tablesThatAreWantedAtAnyLineReachTheSameEndState(String form) throws IOException {
        List<String> lines = resource("pg-shop." + form + ".jsonl").lines().toList();
        List<TypedTable> shop = TypedTable.all(shop(Type.of(Kind.TIMESTAMPTZ)).wanted());
        for (int read = 0; read <= lines.size(); read += 3) {
            write("");
            store = new MemoryStore(shop.get(1).relation());
            store.useScratch(file.getParent());
            run(lines.subList(0, read).toArray(String[]::new));
            store.drop(0);
            shop.forEach(table -> store.want(table.number(), table.relation()));
            run(lines.subList(read, lines.size()).toArray(String[]::new));

            assertThat(store.refused()).isEmpty();
            assertThat(store.tables()).hasSize(3);
            assertEndState("pg-shop");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"schemaless", "schemas"})
    void theToastPlaceholderOfEachTypeIsUnchanged(String form) throws IOException {
        store = new MemoryStore(table(
                RelationName.of("toast_default"),
                1,
                column("id", Type.INTEGER),
                column("tx", Type.TEXT),
                column("by", Type.of(Kind.BYTEA)),
                column("jb", Type.JSONB),
                column("ta", Type.arrayOf(Type.TEXT)),
                column("ia", Type.arrayOf(Type.INTEGER)),
                column("la", Type.arrayOf(Type.BIGINT)),
                column("ua", Type.arrayOf(Type.of(Kind.UUID)))));
        run(resource("pg-types." + form + ".jsonl"));

        assertThat(store.changes().get(2)).containsExactly("~1" + " <unchanged>".repeat(7));
        assertThat(store.rows(0).get(0)).startsWith("2", "t".repeat(2500), "\\x" + "ab".repeat(2500));
    }

    static MemoryStore shop(Type placedAt) {
        return new MemoryStore(
                table(
                        RelationName.of("customers"),
                        1,
                        column("id", Type.INTEGER),
                        column("name", Type.TEXT),
                        column("region", Type.TEXT),
                        column("notes", Type.TEXT)),
                table(
                        RelationName.of("orders"),
                        1,
                        column("id", Type.BIGINT),
                        column("customer_id", Type.INTEGER),
                        column("status", Type.TEXT),
                        column("placed_at", placedAt),
                        column("memo", Type.TEXT)),
                table(
                        RelationName.of("order_items"),
                        2,
                        column("order_id", Type.BIGINT),
                        column("line_no", Type.INTEGER),
                        column("sku", Type.TEXT),
                        column("qty", Type.INTEGER),
                        column("price", Type.numeric(12, 2))));
    }

    private void assertEndState(String recording) throws IOException {
        assertThat(store.alterations()).isEmpty();
        for (int table = 0; table < store.tables().size(); table++) {
            Relation relation = store.tables().get(table).relation();
            // MySQL prints a fraction of zero, and PostgreSQL does not.
            List<List<String>> csv = parseCsv(
                    resource(recording + ".final." + relation.name() + ".csv").replace(":00.000000", ":00"));
            List<Integer> fields =
                    relation.schema().names().stream().map(csv.get(0)::indexOf).toList();
            List<List<String>> expected = csv.stream()
                    .skip(1)
                    .map(row -> fields.stream().map(row::get).toList())
                    .toList();
            assertThat(store.rows(table)).isNotEmpty().containsExactlyInAnyOrderElementsOf(expected);
        }
    }

    private static List<List<String>> parseCsv(String text) {
        List<List<String>> rows = new ArrayList<>();
        List<String> row = new ArrayList<>();
        for (Matcher field = CSV_FIELD.matcher(text); field.find(); ) {
            String plain = field.group(2);
            row.add(plain == null ? field.group(1).replace("\"\"", "\"") : plain.isEmpty() ? null : plain);
            if (field.group(3).equals("\n")) {
                rows.add(row);
                row = new ArrayList<>();
            }
        }
        return rows;
    }

    static String resource(String name) throws IOException {
        try (InputStream stream = RecordingsTest.class.getResourceAsStream("/recorded/" + name)) {
            return new String(stream.readAllBytes(), UTF_8);
        }
    }
}
