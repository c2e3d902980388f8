package dev.lockstep.format.internal.delta;

import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.FileKind;
import dev.lockstep.format.internal.file.FrameReader;
import dev.lockstep.format.internal.file.FrameWriter;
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
import org.jspecify.annotations.Nullable;

/**
 * Nets weighted rows into one paired, ordered delta. It cancels in a hash table, so only the survivors get a key and are
 * sorted. Past its budget it spills sorted runs, which it merges at the end.
 */
public final class Consolidator implements AutoCloseable {

    /** Most deltas have so few rows that hashing them would cost more than comparing them. */
    private static final int FEW = 12;

    /** After those, rows wait to be hashed so many at a time, so that their cache misses overlap. */
    private static final int MOST_WAITING = 64;

    private final boolean keyed;
    private final UnaryOperator<byte[]> keys;
    private final Path scratch;
    private final long budgetBytes;
    private final List<WeightedRow.Sorted> runs = new ArrayList<>();
    private final Map<Path, FrameReader> spilled = new HashMap<>();
    private final byte[][] waitingRows = new byte[MOST_WAITING][];
    private final long[] waitingWeights = new long[MOST_WAITING];
    private int waiting;
    private long waitingBytes;

    /** Null while the rows are few. The waiting ones are then net, and all differ. */
    private @Nullable RowWeights weights;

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
        for (int i = 0; weights == null && i < waiting; i++) {
            if (Arrays.equals(waitingRows[i], row)) {
                waitingWeights[i] = Math.addExact(waitingWeights[i], weight);
                return;
            }
        }
        waitingRows[waiting] = row;
        waitingWeights[waiting++] = weight;
        waitingBytes += row.length;
        if (waiting == (weights == null ? FEW : MOST_WAITING) || waitingBytes > budgetBytes / 16) {
            if (hashWaiting().bytes() > budgetBytes) {
                spill();
            }
        }
    }

    private RowWeights hashWaiting() {
        weights = weights == null ? new RowWeights() : weights;
        weights.addAll(waitingRows, waitingWeights, waiting);
        forgetWaiting();
        return weights;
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
        List<WeightedRow> rows = new ArrayList<>(weights == null ? waiting : weights.size() + waiting);
        if (weights != null) {
            hashWaiting().forEach((row, net) -> rows.add(new WeightedRow(keys.apply(row), row, net)));
        }
        for (int i = 0; i < waiting; i++) {
            if (waitingWeights[i] != 0) {
                rows.add(new WeightedRow(keys.apply(waitingRows[i]), waitingRows[i], waitingWeights[i]));
            }
        }
        rows.sort(WeightedRow.ORDER);
        forgetWeights();
        Iterator<WeightedRow> sorted = rows.iterator();
        return () -> sorted.hasNext() ? sorted.next() : null;
    }

    private void forgetWeights() {
        weights = null;
        forgetWaiting();
    }

    private void forgetWaiting() {
        Arrays.fill(waitingRows, 0, waiting, null);
        waiting = 0;
        waitingBytes = 0;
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
