package dev.lockstep.kafka.consumer.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.DeltaDigester;
import dev.lockstep.format.internal.delta.Digest;
import dev.lockstep.format.internal.delta.Totals;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The vectors of docs/reference/delta-format.md, which were computed in Python from the page's words alone. */
class DeltaFormatPageTest {
    private static final Path PAGE = Path.of("../../../docs/reference/delta-format.md");

    private static List<String> linesLike(String pattern) throws IOException {
        return Files.readAllLines(PAGE).stream()
                .filter(line -> line.matches(pattern))
                .toList();
    }

    private static byte[] example(String firstMember) throws IOException {
        return linesLike("\\{\"" + firstMember + "\":.*").get(0).getBytes(UTF_8);
    }

    private static List<String> codeIn(String text) {
        return Pattern.compile("`([^`]*)`")
                .matcher(text)
                .results()
                .map(code -> code.group(1))
                .toList();
    }

    @Test
    void theExamplesAreWhatIsWritten() throws IOException {
        TopicManifest manifest = ManifestJson.decode(example("format"));
        EnvelopeCodec envelopes = new EnvelopeCodec("revenue", manifest.layout());
        Change change = envelopes.decode(example("before"));

        assertThat(ManifestJson.encode("revenue", manifest)).isEqualTo(example("format"));
        assertThat(envelopes.value(change, manifest.revision(), false)).isEqualTo(example("before"));
        assertThat(envelopes.key(change.after())).asString(UTF_8).isEqualTo("{\"region\":\"north\"}");
    }

    @Test
    void aLaterFormatIsRefused() {
        assertThatThrownBy(() -> ManifestJson.decode("{\"format\":2}".getBytes(UTF_8)))
                .hasMessage("DELTA_TOPIC_REFUSED: a later release wrote a manifest of format 2");
    }

    @Test
    void eachValueHasItsRowAndHash() throws IOException {
        List<String> vectors = linesLike("\\| `\\w+` \\| `[^`]+` \\| `\\p{XDigit}+` \\| `\\p{XDigit}{32}` \\|");
        assertThat(vectors).hasSize(19);
        for (String vector : vectors) {
            List<String> cells = codeIn(vector);
            Column column = new Column("v", Type.of(Kind.valueOf(cells.get(0).toUpperCase(Locale.ROOT))), true);
            Schema schema = new Schema(List.of(column), Optional.empty());
            EnvelopeCodec envelopes =
                    new EnvelopeCodec("v", new ChangeTopicLayout(RecordFormat.JSON, schema, List.of()));
            String json = "{\"v\":" + cells.get(1) + "}";

            byte[] row = rowOf(envelopes, json);

            assertThat(HexFormat.of().formatHex(row)).as(vector).isEqualTo(cells.get(2));
            assertThat(Digest.of(row)).as(vector).hasToString(cells.get(3));
            assertThat(envelopes.key(row)).asString(UTF_8).isEqualTo(json);
        }
    }

    @Test
    void theHistoryHasItsDigests() throws IOException {
        EnvelopeCodec envelopes = new EnvelopeCodec(
                "revenue", ManifestJson.decode(example("format")).layout());
        List<String> history = linesLike("\\| \\d \\|.*`\\p{XDigit}{32}` \\|");
        assertThat(history).hasSize(4);
        Totals totals = Totals.NONE;
        for (int revision = 0; revision < history.size(); revision++) {
            String[] cells = history.get(revision).split("\\|", -1);
            DeltaDigester digester = new DeltaDigester();
            codeIn(cells[2]).forEach(row -> digester.add(Change.of(rowOf(envelopes, row), -1)));
            codeIn(cells[3]).forEach(row -> digester.add(Change.of(rowOf(envelopes, row), 1)));

            totals = (cells[2] + cells[3]).isBlank() ? totals : digester.applyTo(totals, revision);

            assertThat(codeIn(cells[4] + cells[5]))
                    .containsExactly(totals.digest().toString(), totals.chain().toString());
        }
    }

    private static byte[] rowOf(EnvelopeCodec envelopes, String json) {
        return envelopes.decode(("{\"after\":" + json + "}").getBytes(UTF_8)).after();
    }
}
