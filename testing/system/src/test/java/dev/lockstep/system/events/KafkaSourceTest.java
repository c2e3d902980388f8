package dev.lockstep.system.events;

import static dev.lockstep.system.events.KafkaSourceShop.FLOW;
import static dev.lockstep.system.events.KafkaSourceShop.RECORDS;
import static dev.lockstep.system.events.KafkaSourceShop.SNAPSHOT_ROWS;
import static dev.lockstep.system.events.KafkaSourceShop.TOLD;
import static dev.lockstep.system.events.KafkaSourceShop.VIEWS;
import static dev.lockstep.system.events.KafkaSourceShop.events;
import static dev.lockstep.system.events.KafkaSourceShop.tableOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.cli.Cli;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.testing.kafka.ScratchKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Recorded events on a real broker. However they are spread or repeated, they give what they give in one file. */
class KafkaSourceTest {
    private static final int ALL = RECORDS.size();
    private static final String WITHOUT_ITEMS =
            FLOW.replaceAll("CREATE TABLE order_items.*", "").replaceAll("(?s)CREATE MATERIALIZED VIEW revenue.*", "");

    @TempDir
    Path folder;

    private KafkaSourceShop shop = new KafkaSourceShop(3);
    private Cli cli;

    @BeforeEach
    void writeFlow() throws IOException {
        cli = new Cli(folder).withFlow(FLOW);
    }

    @AfterEach
    void close() {
        shop.close();
    }

    private Cli fromFile(String flow, List<String> records) throws IOException {
        Cli reference = new Cli(Files.createTempDirectory(folder, "file")).withFlow(flow);
        reference.catchUp(Files.write(reference.folder().resolve("events.jsonl"), records));
        return reference;
    }

    private static List<List<Object>> history(Cli store, String view) {
        return store.revisions(view).stream()
                .map(revision -> Arrays.asList(revision.commit().get("transaction"), revision.changes()))
                .toList();
    }

    private void assertAsFromFile(String flow, List<String> records, List<String> views) throws IOException {
        Cli reference = fromFile(flow, records);
        for (String view : views) {
            assertThat(history(cli, view)).as(view).isEqualTo(history(reference, view));
        }
    }

    private void assertSameRowsAtTheEnd() throws IOException {
        Cli reference = fromFile(FLOW, RECORDS);
        for (String view : VIEWS) {
            assertThat(cli.jsonLines("show", view)).as(view).isEqualTo(reference.jsonLines("show", view));
        }
    }

    private Cli.Result run(String url) {
        return cli.call("run", cli.flow(), "--source", url, "--until-idle", TOLD);
    }

    private void forget(String table, long before) throws Exception {
        try (Admin admin = ScratchKafka.shared().admin()) {
            admin.deleteRecords(Map.of(new TopicPartition(shop.topic(table), 0), RecordsToDelete.beforeOffset(before)))
                    .all()
                    .get();
        }
    }

    private void useOnePartition() {
        shop.close();
        shop = new KafkaSourceShop(1);
    }

    @Test
    void whatARestartedConnectorSendsAgainCountsOnce() throws IOException {
        shop.send(0, 58);
        cli.catchUp(shop.url(), TOLD);
        assertAsFromFile(FLOW, RECORDS.subList(0, 52), VIEWS);

        shop.send(16, 80);
        cli.catchUp(shop.url(), TOLD);
        shop.send(78, 120);
        shop.send(SNAPSHOT_ROWS, ALL);
        cli.catchUp(shop.url(), TOLD);

        assertAsFromFile(FLOW, RECORDS, VIEWS);
    }

    @Test
    void eventsThatACrashHeldBackAreFoundBehindLaterOnes() throws IOException {
        shop.send(0, 14);
        shop.send(events(14, 100, value -> !value.equals(RECORDS.get(16)) && !value.equals(RECORDS.get(58))));
        shop.send(14, ALL);

        cli.catchUp(shop.url(), TOLD);

        assertAsFromFile(FLOW, RECORDS, VIEWS);
    }

    @Test
    void anEventThatNeverComesIsNamed() throws IOException {
        shop.send(events(0, ALL, value -> !value.equals(RECORDS.get(17))));

        assertThat(run(shop.url()).failedWith(ErrorCode.EVENT_OUT_OF_ORDER).err())
                .contains("lacks event 2 of public.order_items");
        assertAsFromFile(FLOW, RECORDS.subList(0, 14), VIEWS);
    }

    @Test
    void aTransactionWithoutItsEndIsNotSkipped() throws IOException {
        shop.send(events(0, ALL, value -> !value.equals(RECORDS.get(18))));

        assertThat(run(shop.url()).failedWith(ErrorCode.EVENT_OUT_OF_ORDER).err())
                .contains("has no END");
        assertAsFromFile(FLOW, RECORDS.subList(0, 14), VIEWS);
    }

    /** As when the transaction topic has been made anew. Later transactions need not touch the same tables. */
    @ParameterizedTest
    @CsvSource({"8, 11", "11, 14", "14, 19"})
    void aTransactionWithNeitherBeginNorEndIsNotSkipped(int from, int to) throws IOException {
        shop.send(0, from);
        shop.send(events(from, to, value -> !tableOf(value).equals("transaction")));
        shop.send(to, ALL);

        assertThat(run(shop.url()).failedWith(ErrorCode.EVENT_OUT_OF_ORDER).err())
                .contains("has no END");
        assertAsFromFile(FLOW, RECORDS.subList(0, from), VIEWS);
    }

    @Test
    void anEventThatComesAfterItsTurnWithNoEndIsNotTakenForACopy() {
        shop.send(0, SNAPSHOT_ROWS);
        shop.send(14, 19);
        try (Cli.Background engine = cli.follow(shop.url(), TOLD)) {
            cli.awaitRevision("revenue", 1);
            shop.send(12, 13);

            assertThat(engine.end().failedWith(ErrorCode.EVENT_OUT_OF_ORDER).err())
                    .contains("transaction 776 has no END");
        }
    }

    @Test
    void anEventWithNoEndIsNotTakenForACopyAfterARestartEither() {
        shop.send(0, SNAPSHOT_ROWS);
        shop.send(14, 19);
        cli.catchUp(shop.url(), TOLD);
        shop.send(12, 13);

        assertThat(run(shop.url()).failedWith(ErrorCode.EVENT_OUT_OF_ORDER).err())
                .contains("transaction 776 has no END");
    }

    /** Transactions 775 and 776 both change customers. */
    @ParameterizedTest
    @CsvSource({"9, 10", "10, 11", "8, 11"})
    void aLostTransactionIsNoCopyThoughALaterOneHasChangedItsTable(int from, int to) {
        shop.send(0, SNAPSHOT_ROWS);
        shop.send(11, 19);
        cli.catchUp(shop.url(), TOLD);
        shop.send(from, to);

        assertThat(run(shop.url()).failedWith(ErrorCode.EVENT_OUT_OF_ORDER).err())
                .contains("transaction 775 has");
    }

    @Test
    void aCopyIsDroppedThoughRetentionHasRemovedItsFirstEnd() throws Exception {
        shop.send(0, 19);
        cli.catchUp(shop.url(), TOLD);
        forget("transaction", 4);
        shop.send(SNAPSHOT_ROWS, ALL);

        cli.catchUp(shop.url());
        assertAsFromFile(FLOW, RECORDS, VIEWS);
    }

    @Test
    void onlyANewStoreMustBeToldOfTruncates() throws IOException {
        shop.send(0, 14);
        assertThat(cli.call("run", cli.flow(), "--source", shop.url(), "--until-idle")
                        .failedWith(ErrorCode.CONNECTOR_SETUP)
                        .err())
                .contains("TRUNCATE", "skipped.operations=none");

        cli.catchUp(shop.url(), TOLD);
        shop.send(14, ALL);
        cli.catchUp(shop.url());
        assertSameRowsAtTheEnd();
    }

    @Test
    void aTopicThatIsMadeAnewIsRefusedThoughItsOffsetsFit() throws Exception {
        useOnePartition();
        shop.send(0, 14);
        cli.catchUp(shop.url(), TOLD);

        try (Admin admin = ScratchKafka.shared().admin()) {
            admin.deleteTopics(List.of(shop.topic("orders"))).all().get();
        }
        Cli.patiently()
                .ignoreExceptions()
                .untilAsserted(() -> ScratchKafka.shared().createTopic(shop.topic("orders"), 1));
        shop.send(events(0, 14, value -> tableOf(value).equals("orders")));

        assertThat(run(shop.url()).failedWith(ErrorCode.SOURCE_MISMATCH).err()).contains("orders has been made anew");
    }

    @Test
    void topicsAndPartitionsMayAppearWhileItRuns() throws Exception {
        List<String> first = events(0, 14, value -> !tableOf(value).equals("order_items"));
        List<String> rest = events(14, 22, value -> true);
        shop.send(first.subList(0, 5));
        try (Cli.Background engine = cli.follow(shop.url(), TOLD);
                Admin admin = ScratchKafka.shared().admin()) {
            cli.awaitRevision("revenue", 0);
            shop.send(first.subList(5, first.size()));
            cli.awaitRevision("revenue", 2);
            admin.createPartitions(Map.of(shop.topic("order_items"), NewPartitions.increaseTo(4)))
                    .all()
                    .get();
            shop.send(rest.subList(0, 3));
            shop.send("order_items", 3, rest.get(3).getBytes(UTF_8));
            shop.send(rest.subList(4, rest.size()));
            cli.awaitRevision("revenue", 4);
            engine.stop().succeeded();
        }
        assertAsFromFile(FLOW, Stream.concat(first.stream(), rest.stream()).toList(), VIEWS);
    }

    @Test
    void theSnapshotWaitsForItsLastRowEvenInATableThatNobodyReads() throws IOException {
        String flow =
                "CREATE TABLE customers (id int PRIMARY KEY); CREATE MATERIALIZED VIEW ids AS SELECT id FROM customers;";
        cli.withFlow(flow);
        shop.send(0, SNAPSHOT_ROWS - 1);
        assertThat(run(shop.url()).err()).contains("the snapshot waits");
        cli.call("show", "ids").failedWith(ErrorCode.VIEW_NOT_READY);

        shop.send(SNAPSHOT_ROWS - 1, SNAPSHOT_ROWS);
        cli.catchUp(shop.url(), TOLD);

        assertAsFromFile(flow, RECORDS.subList(0, SNAPSHOT_ROWS), List.of("ids"));
    }

    @Test
    void abortedRecordsAreNotRead() throws Exception {
        try (KafkaProducer<byte[], byte[]> aborting =
                shop.newProducer(Map.of("transactional.id", shop.topic("orders")))) {
            aborting.initTransactions();
            aborting.beginTransaction();
            aborting.send(new ProducerRecord<>(shop.topic("orders"), "no event".getBytes(UTF_8)))
                    .get();
            aborting.abortTransaction();
        }
        shop.send(0, ALL);

        cli.catchUp(shop.url(), TOLD);

        assertAsFromFile(FLOW, RECORDS, VIEWS);
    }

    @Test
    void aTableWantedLaterIsReadUpToTheStoresPosition() throws IOException {
        shop.send(0, 90);
        cli.withFlow(WITHOUT_ITEMS).catchUp(shop.url(), TOLD);
        assertAsFromFile(WITHOUT_ITEMS, RECORDS.subList(0, 90), List.of("order_book"));

        shop.send(56, ALL);
        cli.withFlow(FLOW).catchUp(shop.url(), TOLD);

        List<Map<String, Object>> basis = cli.revisions("revenue").get(0).side("after");
        assertThat(basis).isEqualTo(fromFile(FLOW, RECORDS.subList(0, 90)).jsonLines("show", "revenue"));
        assertSameRowsAtTheEnd();
        cli.call("rebuild", "revenue", "--source", shop.url()).succeeded();
        assertSameRowsAtTheEnd();
    }

    @Test
    void aTableWhoseStartIsGoneFailsOnlyItsOwnViews() throws Exception {
        useOnePartition();
        shop.send(0, 90);
        cli.withFlow(WITHOUT_ITEMS).catchUp(shop.url(), TOLD);
        forget("order_items", 2);
        shop.send(90, ALL);
        cli.withFlow(FLOW);

        assertThat(run(shop.url()).err()).contains("OFFSET_LOST", "topic retention");

        assertThat(cli.status("revenue")).containsEntry("state", "failed");
        assertAsFromFile(WITHOUT_ITEMS, RECORDS, List.of("order_book"));
    }

    @Test
    void anOffsetLostToRetentionIsRefused() throws Exception {
        useOnePartition();
        shop.send(0, 14);
        cli.catchUp(shop.url(), TOLD);
        forget("customers", 5);
        shop.send(14, 40);
        cli.catchUp(shop.url(), TOLD);
        shop.send(40, ALL);
        forget("customers", 11);

        assertThat(run(shop.url()).failedWith(ErrorCode.OFFSET_LOST).err()).contains("topic retention", "customers-0");
    }

    @Test
    void withoutMetadataEachEventIsATransactionOnlyIfAskedFor() throws IOException {
        useOnePartition();
        List<String> bare = events(0, ALL, value -> !tableOf(value).equals("transaction")).stream()
                .map(value -> value.replaceAll("\"transaction\":\\{[^}]*}", "\"transaction\":null"))
                .toList();
        shop.send(bare.subList(0, 40));
        assertThat(run(shop.url()).failedWith(ErrorCode.CONNECTOR_SETUP).err())
                .contains("provide.transaction.metadata=true", "transactions=per-event");

        cli.catchUp(shop.url("transactions=per-event"), TOLD);
        shop.send(bare.subList(SNAPSHOT_ROWS, 20));
        cli.catchUp(shop.url("transactions=per-event"), TOLD);
        shop.send(bare.subList(20, bare.size()));
        cli.catchUp(shop.url("transactions=per-event"), TOLD);

        assertThat(cli.revisions("revenue")).hasSize(1 + bare.size() - SNAPSHOT_ROWS);
        assertSameRowsAtTheEnd();
        run(shop.url()).failedWith(ErrorCode.SOURCE_MISMATCH);
    }

    @Test
    void flattenedEventsAreRefused() {
        shop.send("customers", 0, "{\"id\":1,\"name\":\"Ada\",\"__op\":\"r\"}".getBytes(UTF_8));

        assertThat(run(shop.url()).failedWith(ErrorCode.CONNECTOR_SETUP).err())
                .contains("flattened", "ExtractNewRecordState", "customers-0 at offset 0");
    }

    @Test
    void avroIsRefused() {
        shop.send("customers", 0, new byte[] {0, 0, 0, 0, 1, 2, 6, 'A', 'd', 'a'});

        assertThat(run(shop.url()).failedWith(ErrorCode.CONNECTOR_SETUP).err()).contains("Avro", "JsonConverter");
    }

    @Test
    void aSecondSnapshotIsRefused() {
        shop.send(0, 14);
        cli.catchUp(shop.url(), TOLD);
        shop.send(0, SNAPSHOT_ROWS);

        assertThat(run(shop.url()).failedWith(ErrorCode.EVENT_OUT_OF_ORDER).err())
                .contains("second snapshot");
    }

    @Test
    void aTransactionTopicOfSeveralPartitionsIsRefused() {
        shop.create("transaction", 2, Map.of());

        assertThat(run(shop.url()).failedWith(ErrorCode.CONNECTOR_SETUP).err()).contains("several partitions");
    }

    @Test
    void aCompactedTopicIsRefused() {
        shop.create("public.orders", 3, Map.of("cleanup.policy", "compact"));
        shop.send(0, 14);

        assertThat(run(shop.url()).failedWith(ErrorCode.CONNECTOR_SETUP).err()).contains("compacted");
    }

    @Test
    void aCompactedTopicThatAppearsAfterTheSnapshotIsRefused() {
        shop.send(events(0, SNAPSHOT_ROWS, value -> !tableOf(value).equals("order_items")));
        cli.catchUp(shop.url("transactions=per-event"), TOLD);
        shop.create("public.order_items", 3, Map.of("cleanup.policy", "compact"));

        assertThat(run(shop.url("transactions=per-event"))
                        .failedWith(ErrorCode.CONNECTOR_SETUP)
                        .err())
                .contains("compacted");
    }

    @Test
    void otherTopicsThanTheStoresAreRefused() {
        shop.send(0, 14);
        cli.catchUp(shop.url(), TOLD);

        run(shop.url().replace("/shop", "/other")).failedWith(ErrorCode.SOURCE_MISMATCH);
    }

    @Test
    void aBadClientPropertyIsNotQuoted() throws IOException {
        Path properties = Files.writeString(folder.resolve("client.properties"), "security.protocol=hunter2");

        Cli.Result result = cli.call("run", cli.flow(), "--source", shop.url(), "--kafka-config", properties, TOLD);

        assertThat(result.failedWith(ErrorCode.CONNECTOR_SETUP).err()).doesNotContain("hunter2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"shop?group=a", "shop?transactions=no", "shop?buffer-mb=0", "shop(", ""})
    void aBadUrlIsRefused(String rest) {
        run("kafka://" + ScratchKafka.shared().bootstrap() + "/" + rest).failedWith(ErrorCode.BAD_ARGUMENT);
    }
}
