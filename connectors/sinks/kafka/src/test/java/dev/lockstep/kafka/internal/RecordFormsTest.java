package dev.lockstep.kafka.internal;

import static dev.lockstep.kafka.internal.ScratchTopics.PATIENCE;
import static dev.lockstep.kafka.internal.ScratchTopics.assertFails;
import static dev.lockstep.kafka.internal.ScratchTopics.assertFollows;
import static dev.lockstep.kafka.internal.ScratchTopics.assertHolds;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lockstep.format.ViewReader;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.internal.delivery.VerifiedDelta;
import dev.lockstep.format.internal.delivery.VerifiedRevision;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.spi.sink.Sink;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecordFormsTest {
    @RegisterExtension
    final ScratchTopics topics = new ScratchTopics();

    @ParameterizedTest
    @ValueSource(strings = {"partitions=3", "schemas=true&tombstones=false", "format=arrow"})
    void everyValueComesBackInItsOwnForm(String options) {
        History view = History.unkeyed(Stream.concat(
                        Stream.of(Kind.values())
                                .filter(kind -> kind.compareTo(Kind.BYTEA) <= 0)
                                .map(Type::of),
                        Stream.of(Type.numeric(5, 2)))
                .toArray(Type[]::new));
        String uuid = "00010203-0405-0607-0809-0a0b0c0d0e0f";
        String plain = "t|1|2|3|2.50|0.1|0.1|é\"\n😀|2024-02-29|2024-02-29 12:30:00.5|2024-02-29 12:30:00+02|" + uuid
                + "|\\x00ff|1.50";
        String[] extremes = {
            "|||||||||||||",
            "f|-32768|-2147483648|-9223372036854775808|NaN|NaN|NaN|null|infinity|infinity|infinity||\\x|NaN",
            "||||-Infinity|-Infinity|Infinity||-infinity|-infinity|-infinity|||",
            "||||" + "9".repeat(2000) + ".000|-0|-0||0044-03-15 BC|0044-03-15 01:00 BC|0044-03-15 01:00+00 BC|||",
            "||||0.00|1e-45|5e-324||5874897-12-31|20000-01-01|20000-01-01 00:00+00|||",
            "||||1e30|3.4028235e38|1.7976931348623157e308|||||||"
        };
        Sink sink = topics.sink(options);
        VerifiedRevision first = view.whole(plain, plain, plain);
        VerifiedDelta second = view.then(extremes);
        sink.replace(first);
        sink.append(second);
        sink.commit();

        ViewReader reader = topics.reader();
        assertFollows(reader, assertHolds(reader.oldest(PATIENCE), first), second);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "schemas=true", "format=arrow"})
    void documentsArraysAndTheirLikeComeBackToo(String options) {
        Type mood = Type.enumOf("mood", List.of("sad", "glad"));
        Type[] scalars = {Type.character(2), Type.of(Kind.TIME), Type.INTERVAL, Type.of(Kind.JSON), Type.JSONB, mood};
        Stream<Type> elements =
                Stream.of(mood, Type.numeric(5, 2), Type.DOUBLE, Type.of(Kind.BYTEA), Type.of(Kind.DATE), Type.JSONB);
        History view = History.unkeyed(
                Stream.concat(Stream.of(scalars), elements.map(Type::arrayOf)).toArray(Type[]::new));
        Sink sink = topics.sink(options);
        VerifiedRevision first = view.whole(
                "é |24:00|-1 mons 2 days|{\"b\" :1,\n\"b\":2}|[1.50]|glad|{glad,NULL}|{1.50,NaN}|{-0,NULL}|{a}|{infinity}|{\"null\",NULL}");
        VerifiedDelta second = view.then("|||||||||||", "|||null|null|sad|{}|{}|{}|{}|{NULL}|{}");
        sink.replace(first);
        sink.append(second);
        sink.commit();

        ViewReader reader = topics.reader();
        assertFollows(reader, assertHolds(reader.oldest(PATIENCE), first), second);
    }

    @Test
    void aKeyThatChangesItsFormIsDeletedForCompaction() {
        History view = History.keyed(Type.NUMERIC, Type.TEXT);
        Sink sink = topics.sink("");
        VerifiedRevision first = view.whole("2.5|a", "3|b");
        VerifiedDelta second = view.then("2.50|a", "3|c");
        sink.replace(first);
        sink.append(second);
        sink.commit();

        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(topics.records())
                        .map(record -> record.key() + " "
                                + String.valueOf(record.value()).replaceAll(".*\"op\":\"(.).*", "$1"))
                        .containsExactly(
                                "{\"c0\":2.5} r",
                                "{\"c0\":3} r",
                                "{\"c0\":2.5} d",
                                "{\"c0\":2.5} null",
                                "{\"c0\":2.50} c",
                                "{\"c0\":3} u"));
        ViewReader reader = topics.reader();
        assertFollows(reader, assertHolds(reader.oldest(PATIENCE), first), second);
    }

    @Test
    void kafkaConnectReadsTheSchemas() {
        Sink sink = topics.sink("schemas=true");
        sink.replace(History.keyed(
                        Type.INTEGER,
                        Type.NUMERIC,
                        Type.of(Kind.REAL),
                        Type.of(Kind.BYTEA),
                        Type.TEXT,
                        Type.arrayOf(Type.INTEGER),
                        Type.JSONB)
                .whole("7|2.50|0.5|\\x00ff||{1,NULL}|[1]"));
        sink.commit();
        ConsumerRecord<String, String> record = await().atMost(PATIENCE)
                .until(topics::records, records -> !records.isEmpty())
                .get(0);

        try (JsonConverter converter = new JsonConverter()) {
            converter.configure(Map.of(), false);
            Struct key = (Struct)
                    converter.toConnectData("", record.key().getBytes(UTF_8)).value();
            Struct envelope = (Struct)
                    converter.toConnectData("", record.value().getBytes(UTF_8)).value();
            Struct after = envelope.getStruct("after");

            assertThat(key.get("c0")).isEqualTo(7);
            assertThat(envelope.getStruct("transaction").get("id")).isEqualTo("tx0");
            assertThat(after.schema().fields().stream().map(after::get))
                    .containsExactly(7, "2.50", 0.5f, new byte[] {0, -1}, null, Arrays.asList(1, null), "[1]");
        }
    }

    @Test
    void arrowIsChunkedToFitARecord() {
        topics.properties.put("max.request.size", "20000");
        Sink sink = topics.sink("format=arrow");
        VerifiedRevision revision =
                History.keyed(Type.INTEGER, Type.TEXT).whole(History.numbered(3000, "x".repeat(100)));
        sink.replace(revision);
        sink.commit();

        assertHolds(topics.reader().newest(PATIENCE), revision);
        assertThat(topics.records()).hasSizeGreaterThan(15);
    }

    @Test
    void aRowTooLargeForARecordNamesTheSettings() {
        topics.properties.put("max.request.size", "20000");
        Sink sink = topics.sink("");

        assertThat(assertFails(
                        ErrorCode.SINK_VIEW_FAILED,
                        () -> sink.replace(History.unkeyed(Type.TEXT).whole("x".repeat(30_000)))))
                .hasMessageContaining("max.message.bytes");
    }

    @Test
    void aRowTooLargeForTheTopicFailsItsView() {
        ScratchTopics.KAFKA.createTopic(topics.changeTopic(), 1, Map.of("max.message.bytes", "20000"));
        topics.properties.put("compression.type", "none");
        Sink sink = topics.sink("");

        assertThat(assertFails(ErrorCode.SINK_VIEW_FAILED, () -> {
                            sink.replace(History.unkeyed(Type.TEXT).whole("x".repeat(30_000)));
                            sink.commit();
                        })
                        .facts())
                .containsEntry(Fact.VIEW, History.VIEW);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "colour=red",
                "format=avro",
                "partitions=0",
                "schemas",
                "schemas=true&schemas=true",
                "format=arrow&schemas=true"
            })
    void aWrongOptionIsRefused(String options) {
        assertFails(ErrorCode.BAD_ARGUMENT, () -> topics.sink(options));
    }

    @Test
    void aWrongLoginPropertyIsNotQuoted() {
        topics.properties.putAll(Map.of(
                "security.protocol", "SASL_PLAINTEXT",
                "sasl.mechanism", "PLAIN",
                "sasl.jaas.config",
                        "org.apache.kafka.common.security.plain.PlainLoginModule required password=top secret;"));

        assertThat(assertFails(ErrorCode.BAD_ARGUMENT, () -> topics.sink("")))
                .hasMessageNotContaining("secret")
                .hasNoCause();
    }
}
