package dev.lockstep.spi.internal.source;

import dev.lockstep.format.internal.type.Catalog;
import java.util.Optional;

/** A stream of transactions from one outside system. */
public interface Source extends AutoCloseable {
    /** The source's own table definitions, or nothing where the flow must declare them. */
    Optional<Catalog> catalog();

    /**
     * Feeds {@code ingest} from its position on: whole transactions, and a snapshot of each table that it wants. Returns
     * after {@link #stop}, at the end of a stream that cannot grow, or with {@code untilIdle} once everything committed
     * before the call is flushed and no table is wanted.
     */
    void run(Ingest ingest, boolean untilIdle);

    /** Asks {@link #run} to flush the whole transactions that it has and return soon. Any thread may call it. */
    void stop();

    @Override
    void close();
}
