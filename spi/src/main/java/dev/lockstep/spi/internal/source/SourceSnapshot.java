package dev.lockstep.spi.internal.source;

import java.util.function.Consumer;

/** A source's tables at one position, held still so that a store can be compared with them. */
public interface SourceSnapshot extends AutoCloseable {
    /** Whether the snapshot holds every transaction up to a position. Refuses one of another source. */
    boolean includes(String position);

    /** Whether a store at this position holds every transaction that the snapshot does. */
    boolean isReachedAt(String position);

    /** Gives a table's rows as {@link EncodedBatch#insertRow} would get them. A column that has changed is a gap in them. */
    void rows(TypedTable table, Consumer<byte[]> rows);

    @Override
    void close();
}
