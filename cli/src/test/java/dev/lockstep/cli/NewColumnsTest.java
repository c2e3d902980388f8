package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.FlowEngine;
import dev.lockstep.core.RebuildFrom;
import dev.lockstep.format.Row;
import dev.lockstep.format.RowChange;
import dev.lockstep.testing.ScratchDatabase;
import dev.lockstep.testing.ScratchPostgres;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One view of a live PostgreSQL goes through several migrations, with readers of every kind beside it. */
class NewColumnsTest {
    private static final String QUERY = "SELECT id, stage, note FROM tickets ORDER BY stage DESC, id";

    private static final List<String> MIGRATIONS = List.of(
            "ALTER TABLE tickets ALTER note TYPE varchar(40)",
            "ALTER TYPE stage ADD VALUE 'held' BEFORE 'paid'",
            "ALTER TYPE stage RENAME VALUE 'paid' TO 'settled'",
            "ALTER TABLE tickets ALTER id TYPE bigint",
            "ALTER TABLE tickets ALTER stage TYPE text",
            "ALTER TABLE tickets DROP CONSTRAINT tickets_pkey, ADD PRIMARY KEY (note)");

    /** What PostgreSQL answered, by the view's revision at the time. */
    private static final Map<Long, List<Map<String, Object>>> ANSWERS = new TreeMap<>();

    private record Ticket(long id, String stage, String note) {}

    private static Cli cli;
    private static String followed;

    @BeforeAll
    static void migrate(@TempDir Path folder) throws SQLException {
        ScratchDatabase database = ScratchPostgres.shared().createDatabase();
        database.execute("""
                CREATE TYPE stage AS ENUM ('new', 'paid', 'sent');
                CREATE TABLE tickets (id int PRIMARY KEY, stage stage NOT NULL, note varchar(5));
                INSERT INTO tickets VALUES (-1, 'new', 'a'), (2, 'paid', 'b'), (3, 'sent', 'c')""");
        cli = new Cli(folder);
        Map<List<Object>, Row> heard = new ConcurrentHashMap<>();
        try (FlowEngine engine = FlowEngine.at(cli.store()).open();
                Cli.Background follower = cli.inBackground("deltas", "v", "--follow", "--format", "json");
                Connection connection = database.connect()) {
            engine.attach(database.url());
            engine.activate("CREATE MATERIALIZED VIEW v AS " + QUERY);
            engine.listen(
                    "v",
                    revision -> revision.rows().forEach(row -> heard.put(row.key(), row)),
                    delta -> delta.changes().forEach(change -> apply(change, heard)));
            awaitAnswer(engine, connection, heard);
            Object basis = cli.revisions("v").get(0).commit().get("version");
            for (int step = 0; step < MIGRATIONS.size(); step++) {
                database.execute(MIGRATIONS.get(step));
                database.execute("UPDATE tickets SET note = 'step " + step + "' WHERE id = -1");
                awaitAnswer(engine, connection, heard);
            }
            assertThat(engine.lookup("v", "b").orElseThrow().as(Ticket.class)).isEqualTo(new Ticket(2, "settled", "b"));
            assertThat(cli.jsonLines("query", "SELECT id FROM v WHERE stage = 'paid'", "--at-version", basis))
                    .containsExactly(Map.of("id", 2));
            assertThat(engine.verify()).isEmpty();
            engine.rebuild("v", RebuildFrom.STORED_TABLES);
            followed = follower.end().out();
        }
    }

    private static void apply(RowChange change, Map<List<Object>, Row> rows) {
        if (change.after() == null) {
            rows.remove(change.before().key());
        } else {
            rows.put(change.after().key(), change.after());
        }
    }

    /** Waits until a listener that knows nothing of migrations has PostgreSQL's rows. Lookups must then have them too. */
    private static void awaitAnswer(FlowEngine engine, Connection database, Map<List<Object>, Row> heard)
            throws SQLException {
        List<Map<String, Object>> answer = Json.answer(database, QUERY);
        Cli.patiently()
                .untilAsserted(() -> assertThat(heard.values())
                        .map(row -> Json.object(row.toJson()))
                        .containsExactlyInAnyOrderElementsOf(answer));
        heard.forEach(
                (key, row) -> assertThat(engine.lookup("v", key.toArray())).contains(row));
        ANSWERS.put(((Number) cli.status("v").get("revision")).longValue(), answer);
    }

    /** The view has been rebuilt, so that its first identity's history is final. */
    private static Object identity() {
        return revisions().get(0).commit().get("identity");
    }

    private static List<Revision> revisions() {
        return Revision.of(followed.lines().map(Json::object).toList());
    }

    @Test
    void eachRevisionIsShownWithItsOwnLabelsAndOrder() {
        ANSWERS.forEach((revision, answer) -> assertThat(
                        cli.jsonLines("show", "v", "--identity", identity(), "--revision", revision))
                .isEqualTo(answer));
    }

    @Test
    void followedDeltasAddUpToEachAnswer() {
        List<Map<String, Object>> rows = new ArrayList<>();
        List<Revision> revisions = revisions();
        for (int revision = 0; revision < revisions.size(); revision++) {
            revisions.get(revision).applyTo(rows);
            assertThat(rows).containsExactlyInAnyOrderElementsOf(ANSWERS.getOrDefault((long) revision, rows));
        }

        assertThat(rows).containsExactlyInAnyOrderElementsOf(cli.jsonLines("show", "v"));
        assertThat(revisions)
                .filteredOn(revision -> revision.commit().containsKey("columns"))
                .map(revision -> revision.commit().get("key"))
                .containsExactly(List.of(0), List.of(0), List.of(0), List.of(0), List.of(0), List.of(2));
        assertThat(cli.call("deltas", "v", "--identity", identity(), "--format", "json")
                        .succeeded()
                        .out())
                .isEqualTo(followed);
    }

    @Test
    void aTableSaysWhatHasChanged() {
        assertThat(cli.call("deltas", "v", "--identity", identity()).succeeded().out())
                .containsPattern("- +2 +paid +b *\n\\+ +2 +settled +b")
                .containsSubsequence(
                        "new columns: note is varchar(40), not varchar(5)\n",
                        "new columns: stage has the labels [new, held, paid, sent]\n",
                        "new columns: id is bigint, not integer\n",
                        "new columns: note is never null; the key is (note)\n");
    }

    @Test
    void arrowStartsAnotherStreamOnlyWhereItsTypesChange() throws IOException {
        Cli.Result result = cli.call("deltas", "v", "--identity", identity(), "--format", "arrow")
                .succeeded();
        ByteArrayInputStream streams = new ByteArrayInputStream(result.bytes().toByteArray());
        List<String> idTypes = new ArrayList<>();
        int commits = 0;
        while (streams.available() > 0) {
            try (RootAllocator allocator = new RootAllocator();
                    ArrowStreamReader reader = new ArrowStreamReader(streams, allocator)) {
                VectorSchemaRoot batch = reader.getVectorSchemaRoot();
                idTypes.add(idType(batch, "before") + " to " + idType(batch, "after"));
                while (reader.loadNextBatch()) {
                    commits += batch.getRowCount() - batch.getVector("commit").getNullCount();
                }
            }
        }

        assertThat(idTypes).containsExactly("integer to integer", "integer to bigint", "bigint to bigint");
        assertThat(commits).isEqualTo(revisions().size());
        assertThat(result.err()).containsOnlyOnce("several Arrow streams");
    }

    private static String idType(VectorSchemaRoot batch, String side) {
        return batch.getSchema()
                .findField(side)
                .getChildren()
                .get(0)
                .getMetadata()
                .get("lockstep.type");
    }
}
