package dev.lockstep.kafka.source;

import dev.lockstep.core.FlowEngine;

import java.util.ArrayList;

import java.nio.file.Path;

import org.junit.jupiter.api.io.TempDir;

import org.junit.jupiter.params.provider.ValueSource;

import org.junit.jupiter.params.ParameterizedTest;

import dev.lockstep.spi.ConnectorOptions;

import org.junit.jupiter.api.TestFactory;

import org.junit.jupiter.api.DynamicTest;

import java.util.stream.Stream;

import java.util.Map;

import java.util.List;

import dev.lockstep.spi.source.SourceConnector;

import dev.lockstep.testing.DebeziumRecords.Entry;

import dev.lockstep.testing.DebeziumRecords.Edit;

import dev.lockstep.testing.DebeziumRecords;

import dev.lockstep.kit.source.SourceKit;

import dev.lockstep.kit.source.SourceFixture;

import dev.lockstep.kit.source.RowEdit;

class KafkaSourceContractTest {
    @TestFactory
    Stream<DynamicTest> topicsKeepTheContract() {
        return SourceKit.checks(TopicsFixture::new);
    }

    /** Each transaction has one insert, so partition 1 has one record for each odd id. The last id is in a batch that is not full. */
    @ParameterizedTest
    @ValueSource(ints = {11, 1999})
    void aRefusedChangeIsNamedByItsOffsetAndAllBeforeItIsKept(int repeated, @TempDir Path store) {
        String table = SourceKit.TABLES.get(0);
        try (TopicsFixture topics = new TopicsFixture();
                FlowEngine engine = FlowEngine.open(store)) {
            List<Entry> records = new ArrayList<>(DebeziumRecords.snapshot(List.of(new Edit(table, 1, null, 0L))));
            for (int id = 2; id <= 2000; id++) {
                records.addAll(DebeziumRecords.transaction(id, List.of(new Edit(table, id == repeated ? 1 : id, null, 0L))));
            }
            topics.send(records);
            //RUN
        }
    }
}
