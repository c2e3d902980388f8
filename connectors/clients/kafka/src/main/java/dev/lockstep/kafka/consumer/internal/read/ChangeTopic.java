package dev.lockstep.kafka.consumer.internal.read;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.delivery.ChangeBuffer;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.delta.Consolidator;
import dev.lockstep.format.internal.output.ArrowChanges;
import dev.lockstep.format.internal.row.ColumnChange;
import dev.lockstep.format.internal.row.RowReader;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.kafka.consumer.internal.wire.ChangeTopicLayout;
import dev.lockstep.kafka.consumer.internal.wire.EnvelopeCodec;
import dev.lockstep.kafka.consumer.internal.wire.RecordFormat;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** The changes of one view between offsets. They are sorted on disk where they do not fit in memory. */
public final class ChangeTopic {
    static final Path SCRATCH = Path.of(System.getProperty("java.io.tmpdir"));
    private static final long SORT_BYTES = 16 << 20;

    /** Sorting these puts the records of each Kafka key together, in the order of their writing. */
    private static final Schema UPSERT = new Schema(
            List.of(
                    new Column("key", Type.of(Kind.BYTEA), false),
                    new Column("offset", Type.BIGINT, false),
                    new Column("row", Type.of(Kind.BYTEA), true)),
            Optional.empty());

    private final String view;
    private final TopicReader records;

    /** Where each partition's last read ended, so that one revision after another needs no seek. */
    private final Map<Integer, Long> reached = new HashMap<>();

    public ChangeTopic(String view, TopicReader records) {
        this.view = view;
        this.records = records;
    }

    public static Consolidator consolidator(Schema schema) {
        return new Consolidator(schema, SCRATCH, SORT_BYTES);
    }

    /**
     * The same changes with each {@code before} in other columns. One that has no equal there stays as it is, and the chain
     * digest then shows that.
     */
    public static Changes carryingBefores(Changes changes, ColumnChange step) {
        return () -> {
            Change change = changes.next();
            return change == null || change.before() == null
                    ? change
                    : new Change(
                            requireNonNullElse(step.carry(change.before()), change.before()),
                            change.after(),
                            change.copies());
        };
    }

    /** Whether any committed record lies before these offsets. */
    public boolean hasRecords(List<Long> end) {
        reached.clear();
        return IntStream.range(0, end.size()).anyMatch(partition -> {
            records.seek(partition, 0);
            return records.next(partition, end.get(partition)) != null;
        });
    }

    /** Each change between the offsets, in no useful order. */
    public void forEach(ChangeTopicLayout layout, List<Long> start, List<Long> end, Consumer<Change> action) {
        Function<byte[], List<Change>> decoder = decoderOf(layout);
        scan(start, end, record -> {
            if (record.value() != null) {
                TopicReader.decode(record, decoder).forEach(action);
            }
        });
    }

    /** The partition and the Kafka key of each record before these offsets that is no tombstone. */
    public void forEachKey(List<Long> end, BiConsumer<Integer, byte[]> action) {
        scan(Collections.nCopies(end.size(), 0L), end, record -> {
            if (record.value() != null) {
                action.accept(record.partition(), record.key());
            }
        });
    }

    private Function<byte[], List<Change>> decoderOf(ChangeTopicLayout layout) {
        if (layout.encoding() == RecordFormat.ARROW) {
            try {
                return new ArrowChanges(layout.schema())::decode;
            } catch (NoClassDefFoundError e) {
                throw ErrorCode.DELTA_TOPIC_REFUSED.error(
                        "the topic holds Arrow, and arrow-vector is not on the classpath");
            }
        }
        EnvelopeCodec envelopes = new EnvelopeCodec(view, layout);
        return value -> List.of(envelopes.decode(value));
    }

    /** The net of the changes between the offsets, paired and in order. */
    ChangeBuffer net(ChangeTopicLayout layout, List<Long> start, List<Long> end) {
        try (Consolidator net = consolidator(layout.schema())) {
            forEach(layout, start, end, net::add);
            return ChangeBuffer.of(net.delta(), SCRATCH);
        }
    }

    /** The rows that a consumer holds after all records before these offsets, as insertions in order. */
    public ChangeBuffer rows(ChangeTopicLayout layout, List<Long> end) {
        if (!layout.isUpserted()) {
            return net(layout, layout.base(), end);
        }
        EnvelopeCodec envelopes = new EnvelopeCodec(view, layout);
        try (Consolidator upserts = consolidator(UPSERT);
                Consolidator rows = consolidator(layout.schema())) {
            scan(layout.base(), end, record -> {
                byte[] row = record.value() == null
                        ? null
                        : TopicReader.decode(record, envelopes::decode).after();
                upserts.add(RowWriter.rowOf(Arrays.asList(record.key(), record.offset(), row)), 1);
            });
            keepLastOfEachKey(upserts.delta(), rows);
            return ChangeBuffer.of(rows.delta(), SCRATCH);
        }
    }

    private static void keepLastOfEachKey(Changes upserts, Consolidator rows) {
        for (List<@Nullable Object> upsert = cellsOf(upserts.next()); !upsert.isEmpty(); ) {
            List<@Nullable Object> following = cellsOf(upserts.next());
            boolean isLast = following.isEmpty() || !Objects.deepEquals(upsert.get(0), following.get(0));
            if (isLast && upsert.get(2) instanceof byte[] row) {
                rows.add(row, 1);
            }
            upsert = following;
        }
    }

    private static List<@Nullable Object> cellsOf(@Nullable Change upsert) {
        return upsert == null ? List.of() : RowReader.valuesOf(requireNonNull(upsert.after()));
    }

    private void scan(List<Long> start, List<Long> end, Consumer<ConsumerRecord<byte[], byte[]>> action) {
        for (int partition = 0; partition < start.size(); partition++) {
            if (!start.get(partition).equals(reached.remove(partition))) {
                records.seek(partition, start.get(partition));
            }
        }
        for (int partition = 0; partition < start.size(); partition++) {
            for (ConsumerRecord<byte[], byte[]> record;
                    (record = records.next(partition, end.get(partition))) != null; ) {
                action.accept(record);
            }
            reached.put(partition, end.get(partition));
        }
    }
}
