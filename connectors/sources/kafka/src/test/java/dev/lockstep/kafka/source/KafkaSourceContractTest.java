package dev.lockstep.kafka.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.core.Attachment;
import dev.lockstep.core.FlowEngine;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.kit.source.SourceKit;
import dev.lockstep.testing.DebeziumRecords;
import dev.lockstep.testing.DebeziumRecords.Edit;
import dev.lockstep.testing.DebeziumRecords.Entry;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KafkaSourceContractTest {
    @TestFactory
    Stream<DynamicTest> topicsKeepTheContract() {
        return SourceKit.checks(TopicsFixture::new);
    }

    /** Partition 1 has one record for each odd id. The backlog fills several batches, so the decoder is past the refused change. */
    @ParameterizedTest
    @ValueSource(ints = {11, 1999})
    void aRefusedChangeIsNamedByItsOffsetAndAllBeforeItIsKept(int repeated, @TempDir Path store) {
        String table = SourceKit.TABLES.get(0);
        try (TopicsFixture topics = new TopicsFixture();
                FlowEngine engine = FlowEngine.at(store).notices(sentence -> {}).open()) {
            List<Entry> records = new ArrayList<>(DebeziumRecords.snapshot(List.of(new Edit(table, 1, null, 0L))));
            for (int id = 2; id <= 2000; id++) {
                records.addAll(
                        DebeziumRecords.transaction(id, List.of(new Edit(table, id == repeated ? 1 : id, null, 0L))));
            }
            topics.send(records);
            Attachment source = engine.attach(topics.connector());
            engine.activate(SourceKit.createTable(table)
                    + "; CREATE MATERIALIZED VIEW total AS SELECT count(*) AS n FROM " + table);

            assertThat(source.ended())
                    .failsWithin(Duration.ofSeconds(30))
                    .withThrowableThat()
                    .havingCause()
                    .isInstanceOfSatisfying(LockstepException.class, error -> {
                        assertThat(error.code()).isEqualTo(ErrorCode.ROW_DUPLICATED);
                        assertThat(error.facts().get(Fact.FILE)).endsWith(table + "-1 at offset " + repeated / 2);
                        assertThat(error.facts()).containsEntry(Fact.TRANSACTION, Integer.toString(repeated));
                    });
            assertThat(engine.lookup("total").orElseThrow().get("n")).isEqualTo(repeated - 1L);
        }
    }
}
