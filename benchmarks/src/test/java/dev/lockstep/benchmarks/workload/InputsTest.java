package dev.lockstep.benchmarks.workload;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InputsTest {
    @TempDir
    Path folder;

    @Test
    void insertsEveryRowThenUpdatesATenthThenDeletesATwentieth() throws IOException {
        String operations = events(prepare(1, folder).whole()).stream()
                .map(event -> event.path("op").asText())
                .collect(joining());

        assertThat(operations).matches("c{2003}u{170,230}d{80,120}");
    }

    @Test
    void eachBeforeImageIsTheRowAsItStands() throws IOException {
        Map<String, JsonNode> rows = new HashMap<>();
        for (JsonNode event : events(prepare(1, folder).whole())) {
            JsonNode before = event.path("before");
            JsonNode after = event.path("after");
            String key = event.at("/source/table").asText() + (after.isNull() ? before : after).path("id");

            assertThat(rows.put(key, after)).isEqualTo(before.isNull() ? null : before);
        }
    }

    @Test
    void fourConsecutiveRowsShareATransactionAndPositionsRise() throws IOException {
        Input input = prepare(1, folder).whole();
        List<JsonNode> events = events(input);
        List<Long> ids =
                events.stream().map(event -> event.at("/source/txId").asLong()).toList();

        assertThat(input.events()).isEqualTo(events.size());
        assertThat(input.transactions()).isEqualTo(ids.stream().distinct().count());
        for (int i = 0; i < ids.size(); i++) {
            assertThat(ids.get(i)).isEqualTo(ids.get(0) + i / 4);
        }
        assertThat(events.stream().map(event -> event.at("/source/lsn").asLong()))
                .isSorted()
                .doesNotHaveDuplicates();
    }

    @Test
    void eachTablesFileHasItsLinesOfTheCommonFile() throws IOException {
        InputFiles files = prepare(1, folder).whole().files();
        List<String> all = Files.readAllLines(files.allTables());

        assertThat(Files.readAllLines(files.only(Accounts.BRANCH))).isEqualTo(all.subList(0, 3));
        assertThat(Files.readAllLines(files.only(Accounts.ACCOUNT))).isEqualTo(all.subList(3, all.size()));
    }

    @Test
    void theStartUpInputIsTheFirstTransaction() throws IOException {
        Inputs inputs = prepare(1, folder);

        assertThat(inputs.prelude().transactions()).isEqualTo(1);
        assertThat(events(inputs.prelude())).isEqualTo(events(inputs.whole()).subList(0, 4));
    }

    @Test
    void decimalsAreNumbersAndDatesAreIsoText() throws IOException {
        assertThat(prepare(1, folder).prelude().files().only(Accounts.ACCOUNT))
                .content()
                .startsWith("{\"before\":null,\"after\":{\"id\":1,\"balance\":10.50,\"opened\":\"1995-03-15\"},");
    }

    @Test
    void churnUpdatesRowsAsTheyStandAfterAPreludeOfAllInserts() throws IOException {
        Inputs inputs = Inputs.prepare(new Churn(1, 1, 4, 3, 1000, false), Accounts.TOTALS.tables(), folder);
        Map<String, JsonNode> rows = new HashMap<>();
        for (JsonNode event : events(inputs.whole())) {
            JsonNode before = event.path("before");
            assertThat(rows.put(event.at("/source/table").asText() + event.at("/after/id"), event.path("after")))
                    .isEqualTo(before.isNull() ? null : before);
        }
        assertThat(inputs.prelude().events()).isEqualTo(2003);
        assertThat(inputs.whole().events() - 2003).isBetween(2800L, 3200L);
    }

    @Test
    void aBidFollowsItsAuctionAndItsBidder() throws IOException {
        Set<String> known = new HashSet<>();
        List<JsonNode> events = events(Inputs.prepare(new Changelog(0.001, 1, 4), NexmarkTables.ALL, folder)
                .whole());
        for (JsonNode event : events) {
            JsonNode row = event.path("after");
            known.addAll(List.of("person" + row.path("p_id"), "auction" + row.path("a_id")));
            if (row.has("b_id")) {
                assertThat(known.contains("person" + row.path("b_bidder"))).isTrue();
                assertThat(known.contains("auction" + row.path("b_auction"))).isTrue();
            }
        }
        assertThat(events).filteredOn(event -> event.path("after").has("b_id")).hasSize(4600);
    }

    @Test
    void theSeedDecidesTheBytes() throws IOException {
        byte[] first = bytes(prepare(1, folder));

        assertThat(bytes(prepare(1, folder.resolve("elsewhere")))).isEqualTo(first);
        assertThat(bytes(prepare(2, folder))).isNotEqualTo(first);
    }

    @Test
    void reusesFinishedFilesAndRewritesUnfinishedOnes() throws IOException {
        Inputs inputs = prepare(1, folder);
        InputFiles files = inputs.whole().files();
        byte[] original = bytes(inputs);
        Files.writeString(files.allTables(), "");

        assertThat(prepare(1, folder)).isEqualTo(inputs);
        assertThat(files.allTables()).isEmptyFile();

        Files.delete(files.folder().resolve("event-count"));
        assertThat(bytes(prepare(1, folder))).isEqualTo(original);
    }

    private static Inputs prepare(long seed, Path folder) throws IOException {
        return Inputs.prepare(new Changelog(1, seed, 4), Accounts.TOTALS.tables(), folder);
    }

    private static byte[] bytes(Inputs inputs) throws IOException {
        return Files.readAllBytes(inputs.whole().files().allTables());
    }

    private static List<JsonNode> events(Input input) throws IOException {
        return new ObjectMapper()
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(input.files().allTables().toFile())
                .readAll();
    }
}
