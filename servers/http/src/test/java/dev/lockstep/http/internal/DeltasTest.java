package dev.lockstep.http.internal;

import static dev.lockstep.http.internal.Shop.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lockstep.access.internal.AccessPolicy;
import dev.lockstep.access.internal.TokenEditor;
import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Type;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeltasTest {
    private static final String KILOBYTE = "x".repeat(1000);

    @TempDir
    Path folder;

    private Shop shop;

    private Client open(int maxSubscribers, Duration patience) {
        shop = Shop.open(folder, Shop.FLOW, Shop.settings(AccessPolicy.LOOPBACK_ONLY, maxSubscribers, patience));
        return shop.client();
    }

    private Client open() {
        return open(64, Duration.ofMinutes(2));
    }

    @AfterEach
    void close() {
        shop.close();
    }

    @Test
    void aSubscriberGoesOnFromItsLastEvent() throws IOException {
        Client client = open();
        shop.insert("orders", "1", "north", "2.50").commit();
        String lastId;
        try (Client.Stream stream = client.subscribe("view=revenue")) {
            shop.update("orders", "1", "north", "3.10").commit();
            assertThat(stream.next()).isEqualTo(new Client.Event("change", null, """
                            {"revision":2,"before":{"region":"north","revenue":2.50},"after":{"region":"north","revenue":3.10}}"""));
            Client.Event commit = stream.next();
            assertThat(commit.data()).startsWith("""
                    {"revision":2,"commit":{"transaction":"tx2","rows":1,"changes":1,""");
            lastId = commit.id();
        }
        shop.insert("salaries", "1", "10", "2").commit();
        shop.insert("orders", "2", "a\r\n\nevent: commit", "1").commit();
        try (Client.Stream stream = client.with("Last-Event-ID", lastId).subscribe("view=revenue&after=0&cells=text")) {
            assertThat(stream.delta()).isEmpty();
            assertThat(stream.delta()).containsExactly("""
                    {"revision":4,"before":null,"after":{"region":"a\\r\\n\\nevent: commit","revenue":"1"}}""");
        }
    }

    @Test
    void streamsAndRowsGoOnThroughNewColumns() throws IOException {
        Client client = open();
        shop.retype("orders", "region", Type.enumOf("side", List.of("north", "south")), "1", "south", "2.50");
        try (Client.Stream json = client.subscribe("view=book")) {
            // The label changes and its index does not.
            shop.retype("orders", "region", Type.enumOf("side", List.of("north", "down")), "1", "down", "2.50");
            shop.update("orders", "1", "north", "2.50").commit();

            assertThat(json.next().data()).isEqualTo("""
                    {"revision":2,"before":{"id":1,"region":"south","total":2.50},"after":{"id":1,"region":"down","total":2.50}}""");
            assertThat(Client.json(json.next().data()).at("/commit/columns/1/labels"))
                    .hasToString("[\"north\",\"down\"]");
            assertThat(json.delta()).containsExactly("""
                    {"revision":3,"before":{"id":1,"region":"down","total":2.50},"after":{"id":1,"region":"north","total":2.50}}""");
        }
        try (Client.Stream text = client.subscribe("view=book&after=1&cells=text")) {
            assertThat(text.next().data()).isEqualTo("""
                    {"revision":2,"before":{"id":"1","region":"south","total":"2.50"},"after":{"id":"1","region":"down","total":"2.50"}}""");
            assertThat(Client.json(text.next().data())
                            .at("/commit/columns/0/type")
                            .asText())
                    .isEqualTo("bigint");
            assertThat(text.delta())
                    .singleElement()
                    .asString()
                    .contains("\"before\":{\"id\":\"1\",\"region\":\"down\"");
        }

        shop.retype("orders", "region", Type.INTEGER, "1", "7", "2.50");
        JsonNode earlier =
                client.get("/api/rows?view=revenue&revision=1&key=south").json();
        assertThat(earlier.at("/rows/0/region").asText()).isEqualTo("south");
        assertThat(earlier.at("/columns/0/type").asText()).isEqualTo("side");
        JsonNode newest = client.get("/api/rows?view=revenue&key=7").json();
        assertThat(newest.at("/rows/0/region").intValue()).isEqualTo(7);
        assertThat(newest.at("/columns/0/type").asText()).isEqualTo("integer");
    }

    @Test
    void aRightToAViewOutlastsTheRenameOfItsTable() throws IOException {
        TokenEditor tokens = new TokenEditor(folder.resolve("tokens.jsonl"));
        String ann = tokens.create("ann", Shop.rights("orders"));
        String bob = tokens.create("bob", Shop.rights("salaries"));
        shop = Shop.open(folder, Shop.FLOW, Shop.settings(Shop.guardedBy(tokens)));
        shop.rename("orders", "purchases")
                .insert("purchases", "1", "north", "2.50")
                .commit();

        try (Client.Stream stream = shop.client().as(ann).subscribe("view=book&after=0")) {
            assertThat(stream.delta()).singleElement().asString().contains("north");
        }
        shop.client().as(bob).get("/api/rows?view=book").isRefused(404, ErrorCode.VIEW_UNKNOWN);
    }

    @Test
    void aRebuildEndsTheStreamAndRefusesItsIds() throws IOException {
        Client client = open();
        try (Client.Stream stream = client.open("GET", "/api/deltas?view=book")) {
            String id = stream.next().id();
            shop.command(views -> views.rebuild("book", SourceAccess.NONE));
            stream.endsWith(ErrorCode.VIEW_RESET);
            client.with("Last-Event-ID", id).get("/api/deltas?view=book").isRefused(410, ErrorCode.VIEW_RESET);
        }
        client.with("Last-Event-ID", "0").get("/api/deltas?view=book").isRefused(400, ErrorCode.BAD_ARGUMENT);
        client.get("/api/deltas?view=revenue&after=1").isRefused(404, ErrorCode.REVISION_UNKNOWN);
        client.get("/api/deltas?view=book&after=0").isRefused(410, ErrorCode.VIEW_RESET);
        String identity =
                client.get("/api/rows?view=book").json().get("identity").asText();
        client.subscribe("view=book&after=0&identity=" + identity).close();
    }

    @Test
    void aFailureComesAfterTheLastGoodRevision() throws IOException {
        Client client = open();
        shop.insert("salaries", "1", "10", "2").commit();
        shop.update("salaries", "1", "10", "0").commit();
        try (Client.Stream stream = client.subscribe("view=shares&after=0")) {
            assertThat(stream.delta()).hasSize(1);
            stream.endsWith(ErrorCode.DIVISION_BY_ZERO);
        }
        client.get("/api/deltas?view=shares").isRefused(409, ErrorCode.DIVISION_BY_ZERO);
    }

    @Test
    void aRetirementOrAStopEndsTheStream() throws IOException {
        Client client = open();
        try (Client.Stream retired = client.subscribe("view=shares");
                Client.Stream stopped = client.subscribe("view=book")) {
            shop.command(views -> views.retire("shares"));
            retired.endsWith(ErrorCode.VIEW_RETIRED);
            shop.flowEngine().close();
            stopped.endsWith(ErrorCode.ENGINE_STOPPED);
        }
        assertThat(client.get("/readyz").status()).isEqualTo(503);
    }

    @Test
    void aSubscriberThatHasGoneGivesUpItsPlace() throws IOException {
        Client client = open(1, Duration.ofMinutes(2));
        try (Client.Stream unused = client.subscribe("view=book")) {
            client.get("/api/deltas?view=book").isRefused(503, ErrorCode.SERVER_BUSY);
        }
        patiently().until(() -> client.call("HEAD", "/api/deltas?view=book").status() == 200);
    }

    @Test
    void soDoesOneThatTakesNothing() throws IOException {
        Client client = open(1, Duration.ofMillis(1500));
        try (Client.Stream unused = client.subscribe("view=book")) {
            insertMegabytes(2);
            patiently().until(() -> client.call("HEAD", "/api/deltas?view=book").status() == 200);
        }
    }

    @Test
    void fiftySlowSubscribersNeitherStallIngestionNorGrowTheHeap() throws IOException {
        Client client = open();
        List<Client.Stream> stalled = new ArrayList<>();
        try {
            while (stalled.size() < 50) {
                stalled.add(client.subscribe("view=book"));
            }
            long before = liveHeapBytes();
            insertMegabytes(20);
            try (Client.Stream brisk = client.subscribe("view=book&after=0")) {
                readMegabytes(brisk, 20);
            }
            // Their backlogs add up to 1,000 MB. The engine's own budget and buffers are part of the growth.
            assertThat(liveHeapBytes() - before).isLessThan(64 << 20);
            readMegabytes(stalled.get(0), 20);
        } finally {
            for (Client.Stream stream : stalled) {
                stream.close();
            }
        }
    }

    private void insertMegabytes(int count) {
        for (int id = 1; id <= 1000 * count; id++) {
            shop.insert("orders", "" + id, KILOBYTE, "1");
            if (id % 1000 == 0) {
                shop.commit();
            }
        }
    }

    private static void readMegabytes(Client.Stream stream, int count) throws IOException {
        for (int revision = 1; revision <= count; revision++) {
            assertThat(stream.delta()).hasSize(1000).last().asString().contains("\"id\":" + 1000 * revision + ",");
        }
    }

    private static long liveHeapBytes() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
