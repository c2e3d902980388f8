package dev.lockstep.operators.internal.window;

import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.type.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A row of a window as the state has it, or the place where it was. Its suffix is its sort key, its ties, and its cells. */
public final class WindowRow {
    final byte[] partition;
    final byte[] suffix;
    private final List<Type> types;
    private final int peerLength;
    private final int cellsStart;
    private @Nullable Batch decoded;

    long copies;
    Optional<WindowResult> outcome = Optional.empty();

    /** The totals of its frame, if that runs from the partition's start. */
    byte[] totals = {};

    /** How many steps it is from where its cursor began. */
    long place;

    WindowRow(List<Type> types, byte[] partition, byte[] suffix, int peerLength, int cellsStart) {
        this.types = types;
        this.partition = partition;
        this.suffix = suffix;
        this.peerLength = peerLength;
        this.cellsStart = cellsStart;
    }

    static WindowRow read(List<Type> types, byte[] partition, byte[] suffix, ByteSource in) {
        WindowRow row = new WindowRow(types, partition, suffix, in.getCount(), in.getCount());
        row.copies = in.getUnsigned();
        row.outcome = in.getOptional(() -> WindowResult.read(in));
        row.totals = in.getRemaining();
        return row;
    }

    byte[] value() {
        ByteSink out =
                new ByteSink().putUnsigned(peerLength).putUnsigned(cellsStart).putUnsigned(copies);
        return out.putList(outcome.stream().toList(), known -> known.write(out))
                .putRaw(totals)
                .take();
    }

    /** The row's position alone, without its copies, result and totals. */
    WindowRow bare() {
        return new WindowRow(types, partition, suffix, peerLength, cellsStart);
    }

    byte[] cells() {
        return Arrays.copyOfRange(suffix, cellsStart, suffix.length);
    }

    /** Its columns, as a batch of one row. */
    Batch columns() {
        if (decoded == null) {
            decoded = Batch.of(types, cells());
        }
        return decoded;
    }

    /** The sort key that it shares with its peers. */
    byte[] peerKey() {
        return Arrays.copyOf(suffix, peerLength);
    }

    int comparePeerKey(byte[] key) {
        return Arrays.compareUnsigned(suffix, 0, peerLength, key, 0, key.length);
    }

    boolean isPeerOf(WindowRow other) {
        return Arrays.equals(suffix, 0, peerLength, other.suffix, 0, other.peerLength);
    }

    boolean isAfter(WindowRow other) {
        return Arrays.compareUnsigned(suffix, other.suffix) > 0;
    }
}
