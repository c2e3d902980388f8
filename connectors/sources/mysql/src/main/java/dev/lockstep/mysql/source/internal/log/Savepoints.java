package dev.lockstep.mysql.source.internal.log;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/**
 * Finds the rows that a transaction has rolled back to a savepoint. The server still logs them if the transaction has
 * also written a non-transactional table. A listener cannot discard part of a transaction, so the transaction is read
 * again without those rows.
 */
final class Savepoints {
    private final Map<String, Integer> marks = new HashMap<>();
    private final BitSet undone = new BitSet();
    private int rowEvents;
    private boolean hasPassedUndoneRows;

    /** Counts an event of rows, and tells whether it stands as far as is known. */
    boolean admitRows() {
        return !undone.get(rowEvents++);
    }

    void mark(String name) {
        marks.put(name.toLowerCase(Locale.ROOT), rowEvents);
    }

    void rollBackTo(String name) {
        int mark = marks.getOrDefault(name.toLowerCase(Locale.ROOT), 0);
        hasPassedUndoneRows |= undone.nextClearBit(mark) < rowEvents;
        undone.set(mark, rowEvents);
    }

    boolean needsAnotherReading() {
        return hasPassedUndoneRows;
    }

    /** The same transaction comes again. */
    void rewind() {
        marks.clear();
        rowEvents = 0;
        hasPassedUndoneRows = false;
    }

    void endTransaction() {
        rewind();
        undone.clear();
    }
}
