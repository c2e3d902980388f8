package dev.lockstep.core.internal.command;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.Row;
import dev.lockstep.format.internal.delivery.EncodedRow;
import dev.lockstep.format.internal.delivery.SchemaColumns;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A single-pass iterator over encoded rows. */
final class RowIterator implements Iterator<Row> {
    private final SchemaColumns columns;
    private final Supplier<byte @Nullable []> source;
    private byte @Nullable [] next;
    private boolean isTaken;
    private boolean hasEnded;
    private @Nullable RuntimeException stop;

    /** @param source gives null after the last row */
    RowIterator(SchemaColumns columns, Supplier<byte @Nullable []> source) {
        this.columns = columns;
        this.source = source;
    }

    /** Refuses a second pass, which would seem to find no rows. */
    Iterator<Row> take() {
        if (isTaken) {
            throw new IllegalStateException("the rows can be gone through only once");
        }
        isTaken = true;
        return this;
    }

    /** An engine that closes calls this from another thread. */
    synchronized void close() {
        stop = new IllegalStateException("the rows have been closed");
    }

    @Override
    public synchronized boolean hasNext() {
        if (stop != null) {
            throw stop;
        } else if (next == null && !hasEnded) {
            try {
                next = source.get();
            } catch (RuntimeException e) {
                // The source cannot go on from a failed read, such as one whose file an interrupt has closed.
                stop = e;
                throw e;
            }
            hasEnded = next == null;
        }
        return !hasEnded;
    }

    @Override
    public Row next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        Row row = new EncodedRow(columns, requireNonNull(next));
        next = null;
        return row;
    }
}
