package dev.lockstep.operators.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.expressions.internal.block.Batch;
import dev.lockstep.expressions.internal.block.BatchBuilder;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.operators.internal.stream.Operator;
import dev.lockstep.transaction.internal.NodeState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Gives one operator's batches to several readers, each at its own pace. Whoever is ahead pulls the next batch.
 *
 * <p>State: none that lasts. Batches wait for the last reader in memory, and when there are many, among scratch writes.
 */
final class Tee {
    private static final int BATCHES_IN_MEMORY = 4;
    private static final byte[] NO_SUFFIX = {};

    private final Operator input;
    private final List<Type> types;
    private final NodeState overflow;
    private final Map<Long, Batch> waiting = new HashMap<>();
    private final List<Reader> readers = new ArrayList<>();
    private long pulled;
    private boolean ended;

    Tee(Operator input, List<Type> types, NodeState overflow) {
        this.input = input;
        this.types = types;
        this.overflow = overflow;
    }

    /** All readers must be made before one of them reads. */
    Operator newReader() {
        Reader reader = new Reader();
        readers.add(reader);
        return reader;
    }

    private final class Reader implements Operator {
        long taken;

        @Override
        public @Nullable Batch next() {
            if (taken < pulled) {
                long number = taken++;
                return recall(number, readers.stream().allMatch(reader -> reader.taken > number));
            }
            Batch batch = ended ? null : input.next();
            ended = batch == null;
            if (batch != null) {
                keep(pulled++, batch);
                taken++;
            }
            return batch;
        }
    }

    private void keep(long number, Batch batch) {
        if (readers.size() > 1 && waiting.size() < BATCHES_IN_MEMORY) {
            waiting.put(number, batch);
        } else if (readers.size() > 1) {
            ByteSink out = new ByteSink();
            RowWriter cells = new RowWriter();
            for (int row = 0; row < batch.size(); row++) {
                out.putBytes(batch.encode(row, cells))
                        .putUnsigned(batch.version(row))
                        .putSigned(batch.weight(row));
            }
            overflow.set(address(number), NO_SUFFIX, out.take());
        }
    }

    private Batch recall(long number, boolean isLastReader) {
        Batch batch = isLastReader ? waiting.remove(number) : waiting.get(number);
        if (batch != null) {
            return batch;
        }
        BatchBuilder rows = new BatchBuilder(types);
        for (ByteSource in = new ByteSource(requireNonNull(overflow.get(address(number), NO_SUFFIX)));
                in.hasRemaining(); ) {
            rows.add(in.getBytes(), in.getUnsigned(), in.getSigned());
        }
        if (isLastReader) {
            overflow.remove(address(number), NO_SUFFIX);
        }
        return requireNonNull(rows.take());
    }

    private static byte[] address(long number) {
        return new ByteSink().putUnsigned(number).take();
    }
}
