package dev.lockstep.operators.internal.aggregate;

import static java.util.Objects.requireNonNull;

import dev.lockstep.expressions.internal.block.Block;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.delta.Digest;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.RowWriter;
import dev.lockstep.plan.internal.UserAggregate;
import dev.lockstep.plan.internal.function.RegisteredFunction;
import dev.lockstep.spi.function.RetractingAggregate;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Runs a user's accumulator. A row for which it throws is set aside, and is the call's error until the row is taken back. So
 * a row that exists only inside a transaction, or only halfway through a backfill, fails nothing.
 *
 * <p>State: the number of rows, a digest of those that are set aside, and the user's bytes.
 */
final class UserAccumulator implements Accumulator {
    private static final int MIN_REDO_BYTES = 1024;

    @SuppressWarnings("ArrayRecordComponent") // The row is never modified, and these are not compared.
    private record Added(byte[] row, long weight) {}

    private final RegisteredFunction function;
    private final boolean isPacked;
    private final RowWriter cells = new RowWriter();

    /** An exception may leave the accumulator half changed. It is then restored from these bytes and the rows since. */
    private byte @Nullable [] saved;

    private final List<Added> redo = new ArrayList<>();
    private long redoBytes;

    private RetractingAggregate.@Nullable Accumulator<?> accumulator;
    private long rows;

    /** The sum of the hashes of the rows that are set aside, which is zero once all are taken back. */
    private Digest rejected = Digest.ZERO;

    private String lastRejection = "";

    UserAccumulator(UserAggregate aggregate) {
        this.function = aggregate.function();
        this.isPacked = aggregate.isPacked();
    }

    @Override
    public void add(Block values, int row, long weight) {
        byte[] arguments = isPacked ? (byte[]) values.get(row) : cellOf(values, row);
        RetractingAggregate.Accumulator<?> target = accumulator();
        try {
            apply(target, arguments, weight);
        } catch (LockstepException e) {
            accumulator = null;
            Digest copies = Digest.of(arguments).times(Math.abs(weight));
            rejected = weight > 0 ? rejected.plus(copies) : rejected.minus(copies);
            lastRejection = rejected.equals(Digest.ZERO)
                    ? ""
                    : weight > 0 || lastRejection.isEmpty() ? e.plainMessage() : lastRejection;
            return;
        }
        rows = Math.addExact(rows, weight);
        redo.add(new Added(arguments, weight));
        redoBytes += arguments.length + Long.BYTES;
        // Saving costs as much as the accumulator is large, so it waits until the rows have cost as much.
        if (redoBytes > Math.max(MIN_REDO_BYTES, saved == null ? 0 : saved.length)) {
            saveAccumulator();
        }
    }

    private byte[] cellOf(Block values, int row) {
        values.writeCell(row, cells);
        return cells.finish();
    }

    private void apply(RetractingAggregate.Accumulator<?> target, byte[] arguments, long weight) {
        function.guarded(() -> {
            target.add(function.arguments(arguments), weight);
            return true;
        });
    }

    private RetractingAggregate.Accumulator<?> accumulator() {
        if (accumulator == null) {
            RetractingAggregate.Accumulator<?> restored = restore(saved);
            redo.forEach(row -> apply(restored, row.row(), row.weight()));
            accumulator = restored;
        }
        return accumulator;
    }

    private RetractingAggregate.Accumulator<?> restore(byte @Nullable [] bytes) {
        RetractingAggregate<?> aggregate = (RetractingAggregate<?>) function.code();
        return function.guarded(() -> {
            RetractingAggregate.Accumulator<?> fresh = requireNonNull(aggregate.newAccumulator(), "no accumulator");
            if (bytes != null) {
                DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
                fresh.read(in);
                if (in.available() > 0) {
                    throw new IOException("read took fewer bytes than write gave");
                }
            }
            return fresh;
        });
    }

    private void saveAccumulator() {
        RetractingAggregate.Accumulator<?> source = accumulator();
        saved = function.guarded(() -> {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            source.write(new DataOutputStream(bytes));
            return bytes.toByteArray();
        });
        redo.clear();
        redoBytes = 0;
    }

    @Override
    public void writeResult(RowWriter out) {
        if (!rejected.equals(Digest.ZERO)) {
            throw ErrorCode.FUNCTION_FAILED.error(lastRejection);
        } else if (rows == 0) {
            out.putNull();
            return;
        }
        RetractingAggregate.Accumulator<?> source = accumulator();
        out.putValue(
                function.guarded(() -> function.storedResult(source.result())).orElse(null));
    }

    @Override
    public void save(ByteSink out) {
        if (!redo.isEmpty()) {
            saveAccumulator();
        }
        out.putSigned(rows)
                .putList(Optional.ofNullable(saved).stream().toList(), out::putBytes)
                .putString(lastRejection);
        if (!lastRejection.isEmpty()) {
            rejected.write(out);
        }
    }

    @Override
    public void load(ByteSource in) {
        rows = in.getSigned();
        saved = in.getOptional(in::getBytes).orElse(null);
        lastRejection = in.getString();
        rejected = lastRejection.isEmpty() ? Digest.ZERO : Digest.read(in);
    }
}
