package dev.lockstep.debezium.json.internal.file;

import static dev.lockstep.debezium.json.internal.Events.event;
import static dev.lockstep.debezium.json.internal.Events.insert;
import static dev.lockstep.debezium.json.internal.Events.item;
import static dev.lockstep.debezium.json.internal.Events.json;
import static dev.lockstep.debezium.json.internal.Events.lines;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import dev.lockstep.debezium.json.internal.MemoryStore;
import dev.lockstep.debezium.json.internal.scan.JsonValue;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.spi.internal.source.SourceRunner;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** However a recording is saved, it gives what its plain lines give. */
class SavedFormsTest extends EventFileFixture {
    SavedFormsTest() {
        settings = RecordingsTest.RECORDED;
    }

    private static final Pattern NAME = Pattern.compile("\"\\w+\":");

    enum Form {
        WINDOWS,
        PRETTY,
        ARRAY_ON_ONE_LINE,
        PRETTY_ARRAY,
        UPPER_CASE_KEYS,
        TOPIC_DUMP,
        UTF_16_LITTLE,
        UTF_16_BIG_WITHOUT_MARK,
        GZIP,
        GZIP_OF_UTF_16;

        byte[] save(List<String> records) throws IOException {
            String plain = String.join("\n", records) + "\n";
            return switch (this) {
                case WINDOWS -> ("\uFEFF" + String.join("\r\n\r\n", records)).getBytes(UTF_8);
                case PRETTY ->
                    records.stream()
                            .map(SavedFormsTest::pretty)
                            .collect(joining("\n"))
                            .getBytes(UTF_8);
                case ARRAY_ON_ONE_LINE -> ("[" + String.join(",", records) + "]").getBytes(UTF_8);
                case PRETTY_ARRAY ->
                    pretty("[" + String.join(",", records) + "]").getBytes(UTF_8);
                case UPPER_CASE_KEYS ->
                    NAME.matcher(plain)
                            .replaceAll(name -> name.group().toUpperCase(Locale.ROOT))
                            .getBytes(UTF_8);
                case TOPIC_DUMP ->
                    records.stream()
                            .map(value -> json("{'topic':'t','key':{'id':1},'value':") + value + json(",'offset':7}\n"))
                            .collect(joining())
                            .getBytes(UTF_8);
                case UTF_16_LITTLE -> ("\uFEFF" + plain).getBytes(UTF_16LE);
                case UTF_16_BIG_WITHOUT_MARK -> plain.getBytes(UTF_16BE);
                case GZIP -> gzip(plain.getBytes(UTF_8));
                case GZIP_OF_UTF_16 -> gzip(UTF_16_LITTLE.save(records));
            };
        }
    }

    @ParameterizedTest
    @EnumSource
    void fromAFileThatIsSavedAgainWithMoreAndFromATricklingStream(Form form) throws IOException {
        boolean hasSchemas = form == Form.UPPER_CASE_KEYS || form == Form.ARRAY_ON_ONE_LINE;
        List<String> records = RecordingsTest.resource(
                        hasSchemas ? "pg-shop.schemas.jsonl" : "pg-shop.schemaless.jsonl")
                .lines()
                .toList();
        List<MemoryStore.Version> expected =
                versionsOf(String.join("\n", records).getBytes(UTF_8));

        assertThat(versionsOf(form.save(records.subList(0, 70)), form.save(records)))
                .hasSize(31)
                .isEqualTo(expected);

        startShop();
        try (EventFile source = EventFile.of("standard input", trickling(form.save(records)), notices::add)
                .writtenWith(settings)) {
            SourceRunner.run(source, store, false);
        }
        assertThat(store.versions()).isEqualTo(expected);
    }

    @ParameterizedTest
    @EnumSource(names = {"ARRAY_ON_ONE_LINE", "GZIP_OF_UTF_16"})
    void aLargeFileResumes(Form form) throws IOException {
        String large = event("c", "null", item(1, "x".repeat((int) RecordSplitter.COMPARED_BYTES)), "")
                .replace("items", "other");
        String accented = event("c", "null", item(2, "é😀"), ",'txId':8");
        Files.write(file, form.save(List.of(large, accented)));
        run();
        Files.write(file, form.save(List.of(large, accented, insert(9, 3))));
        run();

        assertThat(store.rows(0)).containsExactly(List.of("2", "é😀"), List.of("3", "a"));
    }

    @Test
    void linesAreCountedThroughPrettyRecords() {
        String first = pretty(insert(7, 1));
        refusal(ErrorCode.EVENT_MALFORMED, 2 * first.lines().count() + 1, first, pretty(insert(7, 2)), "oops");
    }

    @Test
    void gzipMayHaveSeveralMembersAndNothingElse() throws IOException {
        byte[] second = gzip(lines(insert(8, 2)).getBytes(UTF_8));
        Files.write(file, gzip(lines(insert(7, 1)).getBytes(UTF_8)));
        Files.write(file, Arrays.copyOf(second, 30), StandardOpenOption.APPEND);
        assertThatThrownBy(this::run).hasMessageContaining("cut short");
        assertThat(store.rows(0)).isEmpty();

        Files.write(file, Arrays.copyOfRange(second, 30, second.length), StandardOpenOption.APPEND);
        run();
        assertThat(store.transactions()).containsExactly("snapshot", "7", "8");

        assertThatThrownBy(() -> run(insert(9, 3))).hasMessageContaining("not gzip follows");
    }

    @Test
    void aFieldInOtherLettersDoesNotStandInForAColumnThatItHasComeBeside() throws IOException {
        run(event("c", "null", "{'id':1,'name':'a','Name':'b'}", ""), event("c", "null", "{'id':2,'Name':'b'}", ""));

        assertThat(store.alterations())
                .extracting(MemoryStore.Alteration::definition)
                .containsExactly("(id, Name)");
    }

    @Test
    void aTableInOtherLettersIsAnotherTable() throws IOException {
        run(insert(7, 1).replace("items", "Items"));

        assertThat(store.rows(0)).isEmpty();
        assertThat(notices).anyMatch(notice -> notice.contains("write \"Items\" in the flow"));
    }

    @Test
    void notificationsArePassedOver() throws IOException {
        run(
                json(
                        "{'id':'1','type':'STARTED','aggregate_type':'Initial Snapshot','additional_data':{},'timestamp':1}"),
                insert(7, 1));

        assertThat(store.transactions()).containsExactly("snapshot", "7");
    }

    private void startShop() {
        store = RecordingsTest.shop(Type.of(Kind.TIMESTAMPTZ));
    }

    private List<MemoryStore.Version> versionsOf(byte[]... savings) throws IOException {
        startShop();
        for (byte[] bytes : savings) {
            Files.write(file, bytes);
            run();
        }
        return store.versions();
    }

    private static InputStream trickling(byte[] bytes) {
        Random random = new Random(1);
        return new ByteArrayInputStream(bytes) {
            @Override
            public synchronized int read(byte[] into, int offset, int length) {
                return super.read(into, offset, Math.min(length, 2 + random.nextInt(600)));
            }
        };
    }

    static String pretty(String json) {
        StringWriter text = new StringWriter();
        try (JsonParser in = JsonValue.JSON.createParser(json);
                JsonGenerator out = JsonValue.JSON.createGenerator(text).useDefaultPrettyPrinter()) {
            in.nextToken();
            out.copyCurrentStructure(in);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    static byte[] gzip(byte[] bytes) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
            out.write(bytes);
        }
        return packed.toByteArray();
    }
}
