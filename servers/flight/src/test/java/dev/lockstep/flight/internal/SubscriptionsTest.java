package dev.lockstep.flight.internal;

import static dev.lockstep.flight.internal.Served.failure;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.arrow.flight.FlightStatusCode.INVALID_ARGUMENT;
import static org.apache.arrow.flight.FlightStatusCode.NOT_FOUND;
import static org.apache.arrow.flight.FlightStatusCode.RESOURCE_EXHAUSTED;
import static org.apache.arrow.flight.FlightStatusCode.UNAVAILABLE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.query.QueryBudget;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Type;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.arrow.flight.FlightInfo;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.flight.Ticket;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SubscriptionsTest {
    private static final Duration LONG = Duration.ofMinutes(5);

    @TempDir
    Path folder;

    private Served served;

    @BeforeEach
    void open() {
        served = new Served(folder, """
                        CREATE TABLE stock (id int PRIMARY KEY, n int, note text);
                        CREATE MATERIALIZED VIEW shares AS SELECT id, 60 / n AS share FROM stock;
                        CREATE TABLE other (id int PRIMARY KEY);
                        CREATE MATERIALIZED VIEW others AS TABLE other;
                        CREATE MATERIALIZED VIEW notes AS SELECT id, note FROM stock;
                        """).insert("stock", 1, 2, null).commit();
    }

    @AfterEach
    void close() {
        served.close();
    }

    /** Each row as "revision before after", or "revision commit transaction", up to the commit of a revision. */
    private static List<String> through(long revision, FlightStream stream) {
        List<String> rows = new ArrayList<>();
        while (rows.isEmpty() || !rows.get(rows.size() - 1).startsWith(revision + " commit")) {
            assertThat(stream.next()).isTrue();
            VectorSchemaRoot batch = stream.getRoot();
            for (int row = 0; row < batch.getRowCount(); row++) {
                Map<?, ?> commit = (Map<?, ?>) batch.getVector("commit").getObject(row);
                rows.add(batch.getVector("revision").getObject(row) + " "
                        + (commit != null
                                ? "commit " + commit.get("transaction")
                                : values(batch, "before", row) + " " + values(batch, "after", row)));
            }
        }
        return rows;
    }

    private static String values(VectorSchemaRoot batch, String side, int row) {
        return batch.getVector(side).getObject(row) instanceof Map<?, ?> cells
                ? cells.values().toString()
                : "-";
    }

    @Test
    void itGivesTheHistoryThenEachNewRevisionAndAtLastTheViewsFailure() {
        served.update("stock", 1, 3, null).insert("stock", 2, 60, null).commit().serve(FlightLimits.DEFAULT);
        FlightStream stream = served.subscribe("{'view':'shares'}");
        assertThat(through(1, stream))
                .containsExactly("0 - [1, 30]", "0 commit null", "1 [1, 30] [1, 20]", "1 - [2, 1]", "1 commit t2");

        served.update("stock", 1, 3, "the same share").commit();
        assertThat(through(2, stream)).containsExactly("2 commit t3");

        served.update("stock", 1, 0, null).commit();
        assertThat(failure(ErrorCode.DIVISION_BY_ZERO, INVALID_ARGUMENT, stream::next))
                .contains("revision: 3");
    }

    @Test
    void itGoesOnFromAQuerysResultButNeverAcrossARebuild() throws IOException {
        served.update("stock", 1, 3, null).commit().serve(FlightLimits.DEFAULT);
        FlightInfo info = served.sql().execute("TABLE shares");
        served.update("stock", 1, 4, null).commit();
        JsonNode position = new ObjectMapper().readTree(info.getAppMetadata()).at("/views/shares");
        String ticket = "{'view':'shares','after':%s,'identity':%s}"
                .formatted(position.get("revision"), position.get("identity"));

        FlightStream rows = served.open(info);
        assertThat(rows.getSchema().getCustomMetadata()).containsEntry("lockstep.version", "2");
        assertThat(Served.rest(rows)).containsExactly("1,20");
        FlightStream stream = served.subscribe(ticket);
        assertThat(through(2, stream)).containsExactly("2 [1, 20] [1, 15]", "2 commit t3");

        served.engine().run(core -> core.lifecycle().rebuild("shares", SourceAccess.NONE));
        failure(ErrorCode.VIEW_RESET, NOT_FOUND, stream::next);
        failure(ErrorCode.VIEW_RESET, NOT_FOUND, served.subscribe(ticket)::next);
        failure(ErrorCode.VIEW_RESET, NOT_FOUND, served.subscribe("{'view':'shares','after':0}")::next);
    }

    @Test
    void itGoesOnThroughNewColumnsOrSaysWhereToTakeItUp() {
        served.serve(FlightLimits.DEFAULT);
        FlightStream stream = served.subscribe("{'view':'notes','after':0}");
        served.retype("stock", "note", Type.enumOf("mood", List.of("sad", "glad")), 1, 2, "glad");
        served.retype("stock", "note", Type.enumOf("mood", List.of("happy", "sad")), 1, 2, "sad");
        served.retype("stock", "id", Type.BIGINT, 1, 2, "sad");
        served.insert("stock", 5_000_000_000L, 2, "happy").commit();

        assertThat(through(2, stream))
                .containsExactly("1 [1] [1, glad]", "1 commit null", "2 [1, glad] [1, sad]", "2 commit null");
        assertThat(failure(ErrorCode.COLUMNS_CHANGED, UNAVAILABLE, stream::next))
                .contains("revision: 2");

        FlightStream change = served.subscribe("{'view':'notes','after':2}");
        assertThat(typesOfId(change)).containsExactly("Int(32, true)", "Int(64, true)");
        assertThat(through(3, change)).containsExactly("3 [1, sad] -", "3 - [1, sad]", "3 commit null");
        assertThat(failure(ErrorCode.COLUMNS_CHANGED, UNAVAILABLE, change::next))
                .contains("revision: 3");

        FlightStream later = served.subscribe("{'view':'notes','after':3}");
        assertThat(typesOfId(later)).containsExactly("Int(64, true)", "Int(64, true)");
        assertThat(through(4, later)).containsExactly("4 - [5000000000, happy]", "4 commit t5");
    }

    private static List<String> typesOfId(FlightStream stream) {
        return Stream.of("before", "after")
                .map(side -> stream.getSchema()
                        .findField(side)
                        .getChildren()
                        .get(0)
                        .getType()
                        .toString())
                .toList();
    }

    @Test
    void aRepairIsTheNextRevisionAndAQuerysPositionCountsItOnce() throws IOException {
        served.serve(FlightLimits.DEFAULT);
        FlightStream stream = served.subscribe("{'view':'shares','after':0}");
        served.distrust("stock")
                .insert("other", 1)
                .commit()
                .insert("other", 2)
                .commit()
                .copyAgain("stock", 1, 6, null);

        assertThat(through(1, stream)).containsExactly("1 [1, 30] [1, 10]", "1 commit null");
        Map<?, ?> commit = (Map<?, ?>)
                stream.getRoot().getVector("commit").getObject(stream.getRoot().getRowCount() - 1);
        assertThat(commit.get("repair_cause")).asString().contains("stock", "it was rewritten");
        assertThat(List.<Object>of(commit.get("repair_first_version"), commit.get("version")))
                .containsExactly(2L, 4L);

        served.update("stock", 1, 3, null).commit();
        assertThat(through(2, stream)).containsExactly("2 [1, 10] [1, 20]", "2 commit t5");
        JsonNode position =
                new ObjectMapper().readTree(served.sql().execute("TABLE shares").getAppMetadata());
        assertThat(position.get("version").asLong()).isEqualTo(5);
        assertThat(position.at("/views/shares/revision").asLong()).isEqualTo(2);
    }

    @Test
    void aBadTicketIsRefused() {
        served.serve(FlightLimits.DEFAULT);
        Stream.of(
                        "{",
                        "{}",
                        "{'view':'shares','afer':0}",
                        "{'view':'shares','after':'0'}",
                        "{'view':'shares','identity':7}")
                .forEach(ticket -> failure(ErrorCode.BAD_ARGUMENT, INVALID_ARGUMENT, served.subscribe(ticket)::next));
        failure(ErrorCode.VIEW_UNKNOWN, NOT_FOUND, served.subscribe("{'view':'stock'}")::next);
        failure(ErrorCode.REVISION_UNKNOWN, NOT_FOUND, served.subscribe("{'view':'shares','after':1}")::next);
    }

    @Test
    void subscribersHaveALimitOfTheirOwnAndTakeNoPermit() {
        served.serve(new FlightLimits(1, LONG, 1, LONG, LONG, 1, 1, 1, QueryBudget.DEFAULT));
        through(0, served.connect().getStream(new Ticket("{\"view\":\"shares\"}".getBytes(UTF_8))));
        assertThat(served.query("TABLE shares")).containsExactly("1,30");
        failure(ErrorCode.SERVER_BUSY, RESOURCE_EXHAUSTED, served.subscribe("{'view':'shares'}")::next);

        served.dropLastClient();

        Served.patiently()
                .ignoreExceptions()
                .until(() -> served.subscribe("{'view':'shares'}").next());
    }

    /** They come to be owed 1.5 GB, in a JVM that has 256 MB of heap and as much outside it. */
    @Test
    void fiftySlowSubscribersNeitherStallIngestionNorFillTheHeap() {
        served.serve(FlightLimits.DEFAULT);
        List<FlightStream> slow = Stream.generate(() -> served.subscribe("{'view':'notes'}"))
                .limit(50)
                .toList();
        slow.forEach(stream -> through(0, stream));

        rewriteNotes(1, 10);
        long heapOnceStalled = liveHeapBytes();
        rewriteNotes(11, 30);
        slow.forEach(stream -> assertThat(stream.next()).isTrue());

        assertThat(served.query("SELECT count(*) FROM notes WHERE note LIKE '30 %'"))
                .containsExactly("250");
        assertThat(liveHeapBytes() - heapOnceStalled).isLessThan(40 << 20);
        FlightStream one = slow.get(0);
        long rows = one.getRoot().getRowCount();
        while (rows < 30 * 251 && one.next()) {
            rows += one.getRoot().getRowCount();
        }
        assertThat(rows).isEqualTo(30 * 251);
        assertThat(one.getRoot().getVector("revision").getObject(one.getRoot().getRowCount() - 1))
                .isEqualTo(30L);
    }

    /** Each revision is about 1 MB. */
    private void rewriteNotes(int first, int last) {
        for (int revision = first; revision <= last; revision++) {
            for (int id = 2; id < 252; id++) {
                Object[] row = {id, 1, revision + " " + "x".repeat(2000)};
                Served unused = revision == 1 ? served.insert("stock", row) : served.update("stock", row);
            }
            served.commit();
        }
    }

    private static long liveHeapBytes() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
