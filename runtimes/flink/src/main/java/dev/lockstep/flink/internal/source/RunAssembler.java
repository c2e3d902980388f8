package dev.lockstep.flink.internal.source;

import static java.util.Objects.requireNonNull;

import dev.lockstep.debezium.json.internal.capture.EventCapture;
import dev.lockstep.debezium.json.internal.capture.RecordSink;
import dev.lockstep.debezium.json.internal.event.RecordHeader;
import dev.lockstep.flink.internal.exchange.EndOfRun;
import dev.lockstep.flink.internal.job.StagedFlow;
import dev.lockstep.flink.internal.source.SourceProgress.Begun;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Commit;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.spi.source.SourceTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives versions to the transactions that the Kafka source puts together, and cuts them into runs. Their records go on undecoded.
 *
 * <p>It does decode each table's first record and a few after, as the embedded engine would. That tells whether the table is
 * captured, and gathers what the decoders need to know of the connector.
 */
public final class RunAssembler extends FixedTables {
    private static final int RUN_BYTES = 1 << 20;
    private static final int RECORDS_PER_SAMPLE = 256;

    /** A run, and the source's progress after it. The run is null if only the position has moved. */
    @SuppressWarnings("ArrayRecordComponent") // The run is never modified, and steps are not compared.
    public record Step(byte @Nullable [] run, SourceProgress after) {}

    private final Consumer<Step> steps;
    private final List<Commit> commits = new ArrayList<>();
    private final ByteSink events = new ByteSink();
    private final Set<String> lastEventDeleted = new HashSet<>();
    private final Map<String, Long> snapshotOffsets = new HashMap<>();
    private Supplier<String> decoderState = () -> EventCapture.INITIAL_DECODER_STATE;
    private SourceProgress sent;
    private Commit last;
    private @Nullable String position;

    /** The part of the open version that earlier runs have carried. */
    private Begun begun;

    /** Where in {@link #events} the open version starts. */
    private int committedBytes;

    private long openEvents;
    private boolean sampleIsCaptured;
    private boolean sampleFailsViews;

    /** The tables that samples no longer show as captured. The decoders must see their events, to fail their views. */
    private final Set<String> lost = new HashSet<>();

    public RunAssembler(StagedFlow flow, SourceProgress start, Consumer<Step> steps) {
        super(flow);
        this.steps = steps;
        this.sent = start;
        this.last = start.last();
        this.position = start.position();
        this.begun = start.begun();
        snapshotOffsets.putAll(begun.offsets());
    }

    /** Wraps the source's decoder, so that records go into runs undecoded and only samples reach it. */
    public RecordSink relay(RecordSink decoder) {
        decoderState = decoder::decoderState;
        return new Relay(decoder);
    }

    private void take(RecordHeader header, String topic, int partition, long offset, byte[] value) {
        boolean followsDelete =
                header.isDelete() ? !lastEventDeleted.add(header.table()) : lastEventDeleted.remove(header.table());
        // An insert may take cells from the row that was deleted before it, and only its own run knows that row.
        boolean mayStartRun = header.isDelete() || !followsDelete;
        if (mayStartRun && events.size() - committedBytes >= RUN_BYTES) {
            begun = new Begun(header.transaction(), openEvents, Map.copyOf(snapshotOffsets));
            committedBytes = events.size();
            flush();
        }
        if (isFollowing() ? isNewInTransaction(header) : isNewInSnapshot(topic + '-' + partition, offset)) {
            new RawRun.Event(last.version() + 1, followsDelete, header.isBinlog(), topic, partition, offset, value)
                    .write(events);
        }
    }

    private boolean isNewInSnapshot(String partition, long offset) {
        snapshotOffsets.merge(partition, offset, Math::max);
        return offset > begun.offsets().getOrDefault(partition, -1L);
    }

    private boolean isNewInTransaction(RecordHeader header) {
        if (begun.events() > 0 && !Objects.equals(header.transaction(), begun.transaction())) {
            throw ErrorCode.EVENT_OUT_OF_ORDER
                    .error("transaction " + header.transaction() + " has come before one that is applied in part")
                    .with(Fact.TRANSACTION, begun.transaction());
        }
        return ++openEvents > begun.events();
    }

    @Override
    public void commitSnapshot(Instant time, String newPosition) {
        endVersion(null, time, newPosition);
    }

    @Override
    public void commit(@Nullable String transaction, @Nullable Instant time, String newPosition) {
        if (openEvents > 0) {
            endVersion(transaction, time == null ? Instant.now() : time, newPosition);
        } else {
            position = newPosition;
        }
    }

    private void endVersion(@Nullable String transaction, Instant time, String newPosition) {
        last = last.next(Commit.DEFAULT_SOURCE, transaction, time, newPosition);
        position = newPosition;
        commits.add(last);
        begun = Begun.NOTHING;
        committedBytes = events.size();
        discard();
        if (committedBytes >= RUN_BYTES) {
            flush();
        }
    }

    /**
     * Forgets the open version. Its part that earlier runs carried cannot be taken back, and is skipped when it is
     * read again.
     */
    @Override
    public void discard() {
        events.truncate(committedBytes);
        openEvents = 0;
        lastEventDeleted.clear();
        snapshotOffsets.clear();
        snapshotOffsets.putAll(begun.offsets());
    }

    @Override
    public void flush() {
        boolean hasRun = committedBytes > 0 || !commits.isEmpty();
        if (!hasRun && Objects.equals(position, sent.position())) {
            return;
        }
        byte[] open = Arrays.copyOfRange(events.array(), committedBytes, events.size());
        events.truncate(committedBytes);
        EndOfRun report = new EndOfRun(sent.runs(), sent.last().version() + 1, last.version());
        byte[] run = hasRun ? RawRun.encode(report, decoderState.get(), commits, events) : null;
        events.truncate(0);
        events.putRaw(open);
        committedBytes = 0;
        commits.clear();
        sent = new SourceProgress(sent.flow(), sent.runs() + (hasRun ? 1 : 0), last, position, begun);
        steps.accept(new Step(run, sent));
    }

    @Override
    boolean isFollowing() {
        return position != null;
    }

    @Override
    public Optional<String> position() {
        return Optional.ofNullable(position);
    }

    @Override
    public void insert(int table, byte[] row) {
        sampleIsCaptured = true;
    }

    @Override
    public void update(int table, byte @Nullable [] before, byte[] after) {
        sampleIsCaptured = true;
    }

    @Override
    public void delete(int table, byte[] before) {
        sampleIsCaptured = true;
    }

    @Override
    public void truncate(int table) {
        sampleIsCaptured = true;
    }

    /** Only notes that views are concerned. The decoders, which see every record, fail them. */
    @Override
    public void columnsChanged(SourceTable table, Set<String> columns, String definition) {
        sampleFailsViews |= !flow().readersOf(table.number(), columns).isEmpty();
    }

    @Override
    public void lost(SourceTable table, LockstepException cause) {
        sampleFailsViews |= !flow().readersOf(table.number(), Set.of()).isEmpty();
        lost.add(table.tableName());
    }

    private final class Relay implements RecordSink {
        private final RecordSink decoder;
        private final Map<String, Boolean> isCaptured = new HashMap<>();
        private @Nullable RecordHeader header;
        private String topic = "";
        private int partition;
        private long offset;
        private long records;

        Relay(RecordSink decoder) {
            this.decoder = decoder;
        }

        @Override
        public void announce(RecordHeader next, String nextTopic, int nextPartition, long nextOffset) {
            header = next;
            topic = nextTopic;
            partition = nextPartition;
            offset = nextOffset;
        }

        @Override
        public void snapshotRow(byte[] value) {
            pass(value, decoder::snapshotRow);
        }

        @Override
        public void change(byte[] value) {
            RecordHeader announced = requireNonNull(header);
            if (!announced.isDdl()) {
                pass(value, decoder::change);
                return;
            }
            // A view can fail only at a version, so a statement that fails one becomes a version.
            sampleFailsViews = false;
            decoder.change(value);
            if (sampleFailsViews) {
                take(announced, topic, partition, offset, value);
            }
        }

        private void pass(byte[] value, Consumer<byte[]> sample) {
            RecordHeader announced = requireNonNull(header);
            Boolean captured = isCaptured.get(announced.table());
            if (captured == null || ++records % RECORDS_PER_SAMPLE == 0) {
                sampleIsCaptured = false;
                sample.accept(value);
                captured = sampleIsCaptured
                        || lost.stream().anyMatch(name -> announced.table().endsWith('.' + name));
                isCaptured.put(announced.table(), captured);
            }
            if (captured) {
                take(announced, topic, partition, offset, value);
            }
        }

        @Override
        public String decoderState() {
            return decoder.decoderState();
        }

        @Override
        public void commitSnapshot(Instant time, String newPosition) {
            decoder.commitSnapshot(time, newPosition);
        }
    }
}
