package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.postgresql.PGConnection;

/** Every type, from a live PostgreSQL through the snapshot and the stream to each format. */
class OutputFormatsTest {
    private static final String ROWS = """
            (%d, true, -32768, 9223372036854775807, 19.90, 1e-7, 0.1, 1e100, e'a,"b"\\n\\u00e9\\U0001F600', '2024-02-29', '2024-02-29 12:00:00.25',
             '2024-02-29 12:00:00+02', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '\\x00ff', '<a/>',
             'é', '24:00', '-1 mon 2 days 3 s', e'{"b":\\n[1]}', '{"é": [1.50, null]}', 'glad', '{1,NULL}', '{"a b",""}', '{t}'),
            (%d, false, 0, 0, 0, 'NaN', '-Infinity', '-0', '', '0044-03-15 BC', 'infinity', '-infinity', NULL, '', NULL,
             '', '00:00', '0', 'null', '"text"', 'sad', '{}', '{NULL}', '{}'),
            (%d, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
             NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
            """;
    private static final String QUERY =
            "SELECT id, flag, small, big, price, amount, r, d, note, day, ts, tstz, u, bytes,"
                    + " code, closes, span, raw, doc, mood, numbers, words, flags FROM zoo";

    private static ScratchDatabase database;
    private static Cli cli;

    @BeforeAll
    static void capture(@TempDir Path folder) throws IOException {
        database = ScratchPostgres.shared().createDatabase();
        database.execute("""
                CREATE TYPE mood AS ENUM ('sad', 'glad');
                CREATE TABLE zoo (id int PRIMARY KEY, flag boolean, small smallint, big bigint, price numeric(8,2), amount numeric, r real,
                    d double precision, note text, day date, ts timestamp, tstz timestamptz, u uuid, bytes bytea, unread xml,
                    code char(3), closes time, span interval, raw json, doc jsonb, mood mood, numbers int[], words text[], flags boolean[]);
                INSERT INTO zoo VALUES
                """ + ROWS.formatted(1, 2, 3));
        cli = new Cli(folder).withFlow("CREATE MATERIALIZED VIEW v AS " + QUERY);
        cli.catchUp(database.url());
        database.execute(
                "INSERT INTO zoo VALUES " + ROWS.formatted(4, 5, 6) + "; UPDATE zoo SET small = 7 WHERE id = 3");
        cli.catchUp(database.url());
    }

    @Test
    void jsonIsWhatToJsonbWrites() throws SQLException {
        try (Connection connection = database.connect()) {
            assertThat(cli.jsonLines("show", "v")).isEqualTo(Json.answer(connection, QUERY + " ORDER BY id"));
        }
    }

    @Test
    void csvIsWhatCopyWrites() throws SQLException, IOException {
        StringWriter copied = new StringWriter();
        try (Connection connection = database.connect()) {
            connection
                    .unwrap(PGConnection.class)
                    .getCopyAPI()
                    .copyOut("COPY (" + QUERY + " ORDER BY id) TO STDOUT CSV HEADER", copied);
        }
        assertThat(cli.call("show", "v", "--format", "csv").succeeded().out()).isEqualTo(copied.toString());
    }

    @Test
    void arrowHoldsTheRowsWithTheirTypes() throws IOException {
        List<Map<String, String>> rows = readArrow("show", "v", "--format", "arrow");

        assertThat(rows).hasSize(6);
        assertThat(rows.get(0))
                .containsEntry("flag", "true")
                .containsEntry("small", "-32768")
                .containsEntry("big", "9223372036854775807")
                .containsEntry("price", "19.90")
                .containsEntry("amount", "0.0000001")
                .containsEntry("r", "0.1")
                .containsEntry("d", "1.0E100")
                .containsEntry("note", "a,\"b\"\né😀")
                .containsEntry("day", Long.toString(LocalDate.of(2024, 2, 29).toEpochDay()))
                .containsEntry("ts", "2024-02-29T12:00:00.250")
                .containsEntry("tstz", Instant.parse("2024-02-29T10:00:00Z").getEpochSecond() + "000000")
                .containsEntry("u", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11")
                .containsEntry("bytes", "[0, -1]")
                .containsEntry("doc", "{\"é\": [1.50, null]}")
                .containsEntry("mood", "glad")
                .containsEntry("numbers", "[1, null]")
                .containsEntry("words", "[a b, ]");
        assertThat(rows.get(5)).isEqualTo(Map.of("id", "6"));
    }

    @Test
    void arrowDeltasHaveTheShapeOfTheJsonLines() throws IOException {
        List<Map<String, String>> lines = readArrow("deltas", "v", "--format", "arrow");

        assertThat(lines)
                .map(line -> line.get("revision") + new TreeSet<>(line.keySet()))
                .isEqualTo(cli.jsonLines("deltas", "v").stream()
                        .map(line -> line.get("revision")
                                + line.keySet().stream()
                                        .filter(key -> line.get(key) != null)
                                        .sorted()
                                        .toList()
                                        .toString())
                        .toList());
        assertThat(lines.get(4)).containsEntry("before", "{id=3}").containsEntry("after", "{id=3, small=7}");
        assertThat(lines.get(8).get("commit"))
                .contains(
                        "rows=6",
                        "changes=4",
                        "digest=" + cli.revisions("v").get(1).commit().get("digest"));
    }

    /** Each row's values that are not null, as text. */
    private static List<Map<String, String>> readArrow(Object... call) throws IOException {
        byte[] stream = cli.call(call).succeeded().bytes().toByteArray();
        List<Map<String, String>> rows = new ArrayList<>();
        try (RootAllocator allocator = new RootAllocator();
                ArrowStreamReader reader = new ArrowStreamReader(new ByteArrayInputStream(stream), allocator)) {
            VectorSchemaRoot batch = reader.getVectorSchemaRoot();
            while (reader.loadNextBatch()) {
                for (int row = 0; row < batch.getRowCount(); row++) {
                    rows.add(new HashMap<>());
                    for (FieldVector column : batch.getFieldVectors()) {
                        if (!column.isNull(row)) {
                            rows.get(rows.size() - 1).put(column.getName(), text(column.getObject(row)));
                        }
                    }
                }
            }
        }
        return rows;
    }

    private static String text(Object value) {
        if (value instanceof Map<?, ?> struct) {
            return new LinkedHashMap<>(struct).toString();
        }
        if (value instanceof List<?> list) {
            return new ArrayList<>(list).toString();
        }
        return value instanceof byte[] bytes ? Arrays.toString(bytes) : value.toString();
    }
}
