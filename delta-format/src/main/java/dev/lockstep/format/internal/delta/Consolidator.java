package dev.lockstep.format.internal.delta;

import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.FileKind;
import dev.lockstep.format.internal.file.FrameReader;
import dev.lockstep.format.internal.file.FrameWriter;
import dev.lockstep.format.internal.row.ByteKey;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.RowKeys;
import dev.lockstep.format.internal.type.Schema;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * Nets weighted rows into one paired, ordered delta. It cancels in a hash map, so only the survivors get a key and are
 * sorted. Past its budget it spills sorted runs, which it merges at the end.
 */
public final class Consolidator implements AutoCloseable {
    private static final int ENTRY_OVERHEAD_BYTES = 160;
    /** Most deltas have so few rows that hashing them would cost more than comparing them. */
    private static final int FEW = 12;

    private final boolean keyed;
    private final UnaryOperator<byte[]> keys;
    private final Path scratch;
    private final long budgetBytes;
    private final List<WeightedRow.Sorted> runs = new ArrayList<>();
    private final Map<Path, FrameReader> spilled = new HashMap<>();
    private final byte[][] fewRows = new byte[FEW][];
    private final long[] fewWeights = new long[FEW];
    private int few;
    private Map<ByteKey, long[]> weights = new HashMap<>();
    private long bytes;

    /** Spills into the existing folder {@code scratch}. */
    public Consolidator(Schema schema, Path scratch, long budgetBytes) {
        this(new RowKeys(schema)::of, schema.key().isPresent(), scratch, budgetBytes);
    }

    Consolidator(UnaryOperator<byte[]> keys, boolean keyed, Path scratch, long budgetBytes) {
        this.keyed = keyed;
        this.keys = keys;
        this.scratch = scratch;
        this.budgetBytes = budgetBytes;
    }

    public void add(byte[] row, long weight) {
        if (!weights.isEmpty() || few == FEW || bytes + row.length > budgetBytes) {
            hashFew();
            hash(row, weight);
            return;
        }
        for (int i = 0; i < few; i++) {
            if (Arrays.equals(fewRows[i], row)) {
                fewWeights[i] = Math.addExact(fewWeights[i], weight);
                return;
            }
        }
        fewRows[few] = row;
        fewWeights[few++] = weight;
        bytes += row.length;
    }

    private void hashFew() {
        int count = few;
        bytes = count == 0 ? bytes : 0;
        few = 0;
        for (int i = 0; i < count; i++) {
            if (fewWeights[i] != 0) {
                hash(fewRows[i], fewWeights[i]);
            }
        }
    }

    private void hash(byte[] row, long weight) {
        ByteKey key = new ByteKey(row);
        long[] net = weights.putIfAbsent(key, new long[] {weight});
        if (net == null) {
            bytes += row.length + ENTRY_OVERHEAD_BYTES;
        } else if ((net[0] = Math.addExact(net[0], weight)) == 0) {
            weights.remove(key);
            bytes -= row.length + ENTRY_OVERHEAD_BYTES;
        }
        if (bytes > budgetBytes) {
            spill();
        }
    }

    public void add(Change change) {
        if (change.before() != null) {
            add(change.before(), -change.copies());
        }
        if (change.after() != null) {
            add(change.after(), change.copies());
        }
    }

    /** Adds insertions that are already in order. They are read only as the delta is. */
    public void addSorted(Changes insertions) {
        runs.add(() -> {
            Change change = insertions.next();
            byte[] row = change == null ? null : change.after();
            return change == null || row == null ? null : new WeightedRow(keys.apply(row), row, change.copies());
        });
    }

    /** The net of all that was added. Read it before {@link #clear}. */
    public Changes delta() {
        return new PairedChanges(sorted(), keyed);
    }

    WeightedRow.Sorted sorted() {
        runs.add(takeSorted());
        return runs.size() == 1 ? runs.get(0) : new NettedRuns(runs);
    }

    private WeightedRow.Sorted takeSorted() {
        List<WeightedRow> rows = new ArrayList<>(few + weights.size());
        for (int i = 0; i < few; i++) {
            if (fewWeights[i] != 0) {
                rows.add(new WeightedRow(keys.apply(fewRows[i]), fewRows[i], fewWeights[i]));
            }
        }
        weights.forEach((row, net) -> rows.add(new WeightedRow(keys.apply(row.bytes()), row.bytes(), net[0])));
        rows.sort(WeightedRow.ORDER);
        forgetWeights();
        Iterator<WeightedRow> sorted = rows.iterator();
        return () -> sorted.hasNext() ? sorted.next() : null;
    }

    private void forgetWeights() {
        // Takes a new map, since clearing a large one would cost as much as its table is large.
        weights = weights.isEmpty() ? weights : new HashMap<>();
        few = 0;
        bytes = 0;
    }

    private void spill() {
        Path path = Disk.attempt(scratch, () -> Files.createTempFile(scratch, "lockstep", ".scratch"));
        try (FrameWriter file = FrameWriter.create(path, FileKind.SCRATCH)) {
            FrameReader reader = FrameReader.singleEntry(path, FileKind.SCRATCH);
            spilled.put(path, reader);
            runs.add(() -> {
                ByteSource record = reader.record();
                return record == null
                        ? null
                        : new WeightedRow(record.getBytes(), record.getBytes(), record.getSigned());
            });
            file.begin(0);
            WeightedRow.Sorted rows = takeSorted();
            for (WeightedRow row = rows.next(); row != null; row = rows.next()) {
                file.record().putBytes(row.key).putBytes(row.row).putSigned(row.weight);
            }
            file.commit();
            file.flush();
        }
    }

    /** Makes ready for the next delta. */
    public void clear() {
        forgetWeights();
        runs.clear();
        spilled.forEach((path, reader) -> {
            reader.close();
            Disk.delete(path);
        });
        spilled.clear();
    }

    @Override
    public void close() {
        clear();
    }
}
