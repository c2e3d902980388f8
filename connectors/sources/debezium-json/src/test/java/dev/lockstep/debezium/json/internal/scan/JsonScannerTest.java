package dev.lockstep.debezium.json.internal.scan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Holds the scanner to Jackson's judgement of what is JSON, over lines that are damaged at random. */
class JsonScannerTest {
    private static final List<String> SOUND = List.of(
            "{\"id\":-12,\"price\":0.50,\"big\":1234567890123456789012e-7,\"name\":\"plain text of some length\",\"on\":true}",
            "{ \"a name that is longer than three words\" : [ 1 , null , false , { } , [ ] ] ,\t\"b\":\"\\u00e9\\n\\\"\\\\\" }",
            "{\"\":{\"x\":{\"y\":[0,-0.0E+1]}},\"z\":null}");
    private static final String NOISE = "{}[]\",:\\ \t-+.eEu019tfn/\u0001";

    @Test
    void itAcceptsWhatJacksonAcceptsAndEndsWhereJacksonEnds() {
        Random random = new Random(1);
        JsonValue noted = new JsonValue();
        int accepted = 0;
        for (int i = 0; i < 60_000; i++) {
            StringBuilder line = new StringBuilder(SOUND.get(random.nextInt(SOUND.size())));
            for (int edits = random.nextInt(3); edits > 0; edits--) {
                int at = 1 + random.nextInt(line.length() - 1);
                line.replace(
                        at,
                        at + random.nextInt(2),
                        random.nextBoolean() ? "" : "" + NOISE.charAt(random.nextInt(NOISE.length())));
            }
            int expected = endByJackson(line.toString());

            assertThat(endByScanner(line.toString(), JsonScanner::skipValue))
                    .as("%s", line)
                    .isEqualTo(expected);
            if (!line.toString().toLowerCase(Locale.ROOT).contains("\\ud")) {
                assertThat(endByScanner(line.toString(), noted::read))
                        .as("%s", line)
                        .isEqualTo(expected);
            }
            accepted += expected < 0 ? 0 : 1;
        }
        assertThat(accepted).isBetween(20_000, 50_000);
    }

    @Test
    void endlessNestingIsRefused() {
        assertThat(endByScanner("[".repeat(100_000), JsonScanner::skipValue)).isEqualTo(-1);
    }

    private static int endByScanner(String line, Consumer<JsonScanner> reader) {
        byte[] bytes = (line + "\n").getBytes(UTF_8);
        JsonScanner scanner = new JsonScanner();
        scanner.start(Arrays.copyOf(bytes, bytes.length + JsonScanner.SLACK_BYTES), 0, bytes.length - 1);
        try {
            reader.accept(scanner);
            return scanner.position();
        } catch (JsonScanner.Malformed e) {
            return -1;
        }
    }

    private static int endByJackson(String line) {
        try (JsonParser json = JsonValue.JSON.createParser(line.getBytes(UTF_8))) {
            json.nextToken();
            json.skipChildren();
            return (int) json.currentLocation().getByteOffset();
        } catch (IOException e) {
            return -1;
        }
    }
}
