package dev.lockstep.kit.source;

import dev.lockstep.spi.source.SourceConnector;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;

/**
 * A fresh instance of the outside system that a source reads, with the empty {@link SourceKit#TABLES}. Each check gets one of
 * its own, and closes it.
 */
public interface SourceFixture extends AutoCloseable {
    /** The source under test. The kit opens it anew after each crash. */
    SourceConnector connector();

    /**
     * Commits one transaction in the system. A source that starts after this returns must find it.
     *
     * @param number counts the transactions from 0
     */
    void commit(int number, List<RowEdit> edits) throws Exception;

    /** Puts in the rows that are there before the source first runs. By default they are the transaction 0. */
    default void load(List<RowEdit> inserts) throws Exception {
        commit(0, inserts);
    }

    /**
     * Commits a transaction, and runs {@code halfway} while only a part of it is in the system. Override it if a reader can see
     * such a part, as in a file that is being appended to.
     */
    default void commitSlowly(int number, List<RowEdit> edits, Runnable halfway) throws Exception {
        halfway.run();
        commit(number, edits);
    }

    /**
     * The number of the last transaction that the source has acknowledged, which the system may therefore forget. Override it
     * if the source acknowledges anything. It is called on the source's thread.
     */
    default OptionalInt acknowledged() throws Exception {
        return OptionalInt.empty();
    }

    /** Whether the source can take a snapshot of a table that is wanted later. If not, the kit requires it to say so. */
    default boolean takesLateSnapshots() {
        return true;
    }

    /** How long the kit waits for the source to catch up or to stop. */
    default Duration patience() {
        return Duration.ofSeconds(30);
    }

    /** Removes the system. The kit has stopped the source, and detached it if it is {@code Detachable}. */
    @Override
    default void close() {}
}
