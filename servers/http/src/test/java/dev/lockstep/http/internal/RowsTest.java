package dev.lockstep.http.internal;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lockstep.access.internal.AccessPolicy;
import dev.lockstep.format.error.ErrorCode;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowsTest {
    private static Shop shop;
    private static Client client;

    @BeforeAll
    static void fill(@TempDir Path folder) {
        shop = Shop.open(folder, Shop.FLOW + """
                CREATE TABLE notes (id int PRIMARY KEY, body text);
                CREATE MATERIALIZED VIEW board AS SELECT * FROM notes;
                CREATE MATERIALIZED VIEW regions AS SELECT region FROM orders;
                CREATE MATERIALIZED VIEW "a/b ?" AS SELECT region, total, count(*) AS n FROM orders GROUP BY 1, 2;
                """, Shop.settings(AccessPolicy.LOOPBACK_ONLY));
        shop.insert("orders", "1", "north", "2.50")
                .insert("orders", "2", "south", "7")
                .commit();
        shop.insert("orders", "3", "north", "10")
                .insert("orders", "4", null, "1")
                .insert("orders", "9007199254740993", "\\N", "0.10")
                .commit();
        for (int id = 1; id <= 3; id++) {
            shop.insert("notes", "" + id, "x".repeat(600_000));
        }
        shop.insert("salaries", "1", "10", "0").commit();
        client = shop.client();
    }

    @AfterAll
    static void close() {
        shop.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            view=revenue&revision=0                 | [],"next":null
            view=revenue&revision=1                 | [{"region":"south","revenue":7},{"region":"north","revenue":2.50}],"next":null
            view=revenue&limit=1                    | [{"region":"north","revenue":12.50}],"next":1
            view=revenue&limit=1&offset=2           | [{"region":null,"revenue":1}],"next":3
            view=revenue&limit=1&offset=3           | [{"region":"\\\\N","revenue":0.10}],"next":null
            view=revenue&offset=99                  | [],"next":null
            view=regions&offset=3&limit=1           | [{"region":"north"}],"next":4
            view=revenue&key=north&revision=1       | [{"region":"north","revenue":2.50}],"next":null
            view=revenue&key=nor                    | [],"next":null
            view=revenue&key=%5CN                   | [{"region":null,"revenue":1}],"next":null
            view=revenue&key=%5C%5CN                | [{"region":"\\\\N","revenue":0.10}],"next":null
            view=a%2Fb+%3F&key=north&key=2.5        | [{"region":"north","total":2.50,"n":1}],"next":null
            view=a%2Fb+%3F&key=north&offset=1       | [{"region":"north","total":10,"n":1}],"next":null
            view=book&key=4&cells=text              | [{"id":"4","region":null,"total":"1"}],"next":null
            view=book&offset=4&cells=text           | [{"id":"9007199254740993","region":"\\\\N","total":"0.10"}],"next":null
            """)
    void givesRowsByPageOrKey(String query, String ending) {
        assertThat(client.get("/api/rows?" + query).body()).endsWith("\"rows\":" + ending + "}");
    }

    @Test
    void aPageOfLargeRowsEndsEarlyAndSaysSo() {
        JsonNode page = client.get("/api/rows?view=board").json();
        assertThat(page.get("revision").asInt()).isEqualTo(3);
        assertThat(page.get("rows")).hasSize(2);
        assertThat(page.get("next").asInt()).isEqualTo(2);
    }

    @Test
    void aFailedViewsLastRowsComeWithItsError() {
        JsonNode page = client.get("/api/rows?view=shares").json();
        assertThat(page.get("revision").asInt()).isEqualTo(2);
        assertThat(page.at("/error/code").asText()).isEqualTo("DIVISION_BY_ZERO");
        assertThat(client.get("/api/rows?view=shares&revision=1").json().has("error"))
                .isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        "'', 400, BAD_ARGUMENT",
        "view=book&view=revenue, 400, BAD_ARGUMENT",
        "view=book&revison=1, 400, BAD_ARGUMENT",
        "view=book&revision=-1, 400, BAD_ARGUMENT",
        "view=book&revision=99999999999999999999, 400, BAD_ARGUMENT",
        "view=book&limit=0, 400, BAD_ARGUMENT",
        "view=book&limit=10001, 400, BAD_ARGUMENT",
        "view=book&cells=xml, 400, BAD_ARGUMENT",
        "view=book&key=one, 400, BAD_ARGUMENT",
        "view=book&key=1&key=2, 400, BAD_ARGUMENT",
        "view=regions&key=north, 400, BAD_ARGUMENT",
        "view=book&identity=7, 400, BAD_ARGUMENT",
        "view=%ff, 400, BAD_ARGUMENT",
        "view=%f, 400, BAD_ARGUMENT",
        "view=none, 404, VIEW_UNKNOWN",
        "view=book&revision=4, 404, REVISION_UNKNOWN",
        "view=book&identity=00000000-0000-0000-0000-000000000000, 410, VIEW_RESET"
    })
    void refusesWhatItCannotAnswer(String query, int status, ErrorCode code) {
        client.get("/api/rows?" + query).isRefused(status, code);
    }
}
