package dev.lockstep.database.internal;

import dev.lockstep.spi.internal.source.TypedTable;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;

/** Some tables as they were at one position, so that their rows and the log after it neither overlap nor leave a gap. */
public interface DatabaseSnapshot extends AutoCloseable {
    /** The tables, each with the origin that the store is to keep. */
    List<TypedTable> tables();

    LogPosition position();

    /** The earliest time that the snapshot's version may have. */
    Instant time();

    /** Hands over a table's rows, in the columns that the store keeps. */
    void copy(TypedTable table, StopSignal stop, Consumer<byte[]> rows);

    @Override
    void close();
}
