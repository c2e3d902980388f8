package dev.lockstep.debezium.json.internal;

import dev.lockstep.spi.internal.source.Ingest;
import org.jspecify.annotations.Nullable;

/** An event in the engine's terms. An insert has no old row, a delete no new one, and a truncate neither. */
final class Change {
    private final int table;
    private final boolean isUpdate;
    private final boolean isWitnessed;
    private final byte @Nullable [] before;
    private final byte @Nullable [] after;

    /** An update whose key stays has no old row either, so it must say what it is. */
    Change(int table, boolean isUpdate, byte @Nullable [] before, byte @Nullable [] after) {
        this(table, isUpdate, false, before, after);
    }

    /** An update or a delete whose old row must agree with the stored one. */
    static Change witnessed(int table, byte[] before, byte @Nullable [] after) {
        return new Change(table, after != null, true, before, after);
    }

    Change(int table, boolean isUpdate, boolean isWitnessed, byte @Nullable [] before, byte @Nullable [] after) {
        this.isWitnessed = isWitnessed;
        this.table = table;
        this.isUpdate = isUpdate;
        this.before = before;
        this.after = after;
    }

    int table() {
        return table;
    }

    boolean isUpdate() {
        return isUpdate;
    }

    boolean isWitnessed() {
        return isWitnessed;
    }

    boolean isTruncate() {
        return before == null && after == null;
    }

    byte @Nullable [] before() {
        return before;
    }

    byte @Nullable [] after() {
        return after;
    }

    void passTo(Ingest ingest) {
        if (isWitnessed && before != null) {
            ingest.exchange(table, before, after);
        } else if (after != null && isUpdate) {
            ingest.update(table, before, after);
        } else if (after != null) {
            ingest.insert(table, after);
        } else if (before != null) {
            ingest.delete(table, before);
        } else {
            ingest.truncate(table);
        }
    }
}
