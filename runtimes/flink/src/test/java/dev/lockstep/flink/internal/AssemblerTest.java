package dev.lockstep.flink.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.debezium.json.internal.capture.RecordSink;
import dev.lockstep.debezium.json.internal.event.RecordHeader;
import dev.lockstep.flink.internal.job.StagedFlow;
import dev.lockstep.flink.internal.source.RawRun;
import dev.lockstep.flink.internal.source.RunAssembler;
import dev.lockstep.flink.internal.source.SourceProgress;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.plan.internal.Lists;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** A snapshot and a transaction that each take several runs, read again from every progress that a checkpoint could hold. */
class AssemblerTest {
    private static final StagedFlow FLOW =
            StagedFlow.of("CREATE TABLE t (id int); CREATE MATERIALIZED VIEW v AS SELECT id FROM t;", "flow.sql");
    private static final int RECORDS = 7;
    private static final byte[] VALUE = new byte[400_000];

    private final List<RunAssembler.Step> whole = follow(SourceProgress.start(""), "7", false);

    @Test
    void afterAnyRunTheRestComesOnce() {
        assertThat(whole).hasSize(5);
        List<String> all = contentsOf(whole);
        assertThat(all).hasSize(2 * RECORDS + 2).doesNotHaveDuplicates();

        for (int run = 0; run < whole.size(); run++) {
            SourceProgress.Serializer stored = new SourceProgress.Serializer();
            SourceProgress restored =
                    stored.deserialize(1, stored.serialize(whole.get(run).after()));
            List<RunAssembler.Step> resumed = Lists.concat(whole.subList(0, run + 1), follow(restored, "7", true));

            assertThat(contentsOf(resumed)).containsExactlyInAnyOrderElementsOf(all);
            assertThat(resumed.stream()
                            .map(step -> new RawRun(step.run()).report().run()))
                    .containsExactlyElementsOf(
                            LongStream.range(0, resumed.size()).boxed().toList());
        }
    }

    @Test
    void anotherTransactionCannotGoOnWithOneThatIsSentInPart() {
        assertThatThrownBy(() -> follow(whole.get(3).after(), "8", false))
                .isInstanceOfSatisfying(
                        LockstepException.class,
                        error -> assertThat(error.code()).isEqualTo(ErrorCode.EVENT_OUT_OF_ORDER));
    }

    @Test
    void noRunEndsBetweenADeleteAndTheInsertAfterIt() {
        List<RunAssembler.Step> steps = new ArrayList<>();
        RunAssembler assembler = new RunAssembler(FLOW, whole.get(4).after(), steps::add);
        RecordSink records = assembler.relay(new OneTable(assembler));
        for (int offset = 0; offset < 8; offset++) {
            records.announce(header("8", offset % 2 == 0), "t", 0, offset);
            records.change(VALUE);
        }
        assembler.commit("8", Instant.EPOCH, "later");

        assertThat(steps.stream().map(step -> new RawRun(step.run()).nextEvent().offset()))
                .containsExactly(0L, 4L);
    }

    /** The snapshot lies in two partitions, which come in either order. */
    private static List<RunAssembler.Step> follow(SourceProgress start, String transaction, boolean oddFirst) {
        List<RunAssembler.Step> steps = new ArrayList<>();
        RunAssembler assembler = new RunAssembler(FLOW, start, steps::add);
        RecordSink records = assembler.relay(new OneTable(assembler));
        if (assembler.position().isEmpty()) {
            IntStream.range(0, RECORDS)
                    .boxed()
                    .sorted(Comparator.comparing(offset -> oddFirst == (offset % 2 == 0)))
                    .forEach(offset -> {
                        records.announce(header(null), "t", offset % 2, offset);
                        records.snapshotRow(VALUE);
                    });
            records.commitSnapshot(Instant.EPOCH, "snapshot");
        }
        if (assembler.position().orElseThrow().equals("snapshot")) {
            for (int offset = RECORDS; offset < 2 * RECORDS; offset++) {
                records.announce(header(transaction), "t", 0, offset);
                records.change(VALUE);
            }
            assembler.commit(transaction, Instant.EPOCH, "end");
        }
        assembler.flush();
        return steps;
    }

    private static RecordHeader header(String transaction) {
        return header(transaction, false);
    }

    private static RecordHeader header(String transaction, boolean isDelete) {
        return new RecordHeader(
                RecordHeader.Kind.CHANGE,
                false,
                transaction,
                0,
                0,
                0,
                0,
                null,
                "t",
                0,
                0,
                false,
                isDelete,
                0,
                0,
                Map.of());
    }

    private static List<String> contentsOf(List<RunAssembler.Step> steps) {
        List<String> contents = new ArrayList<>();
        for (RunAssembler.Step step : steps) {
            RawRun run = new RawRun(step.run());
            for (RawRun.Event event = run.nextEvent(); event != null; event = run.nextEvent()) {
                contents.add("offset " + event.offset() + " in version " + event.version());
            }
            run.commits()
                    .forEach(commit ->
                            contents.add("version " + Commit.decode(commit).version()));
        }
        return contents;
    }

    /** A decoder to which every record is of a captured table. */
    private record OneTable(RunAssembler assembler) implements RecordSink {
        @Override
        public void snapshotRow(byte[] value) {
            change(value);
        }

        @Override
        public void change(byte[] value) {
            assembler.insert(0, value);
        }

        @Override
        public String decoderState() {
            return "";
        }

        @Override
        public void commitSnapshot(Instant time, String position) {
            assembler.commitSnapshot(time, position);
        }
    }
}
