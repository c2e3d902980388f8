package dev.lockstep.database.internal;

import dev.lockstep.format.internal.type.RelationName;
import java.time.Duration;
import java.util.Locale;
import java.util.function.Consumer;

/** Passes on a table's copied rows, and now and then says how many there were. */
final class CopyProgress implements Consumer<byte[]> {
    private final RelationName table;
    private final Duration interval;
    private final Consumer<String> notices;
    private final Consumer<byte[]> rows;
    private Deadline nextNotice;
    private long count;

    CopyProgress(RelationName table, Duration interval, Consumer<String> notices, Consumer<byte[]> rows) {
        this(table, true, interval, notices, rows);
    }

    /** @param isWhole false for a copy of some partitions, which is announced by whoever knows their names */
    CopyProgress(
            RelationName table, boolean isWhole, Duration interval, Consumer<String> notices, Consumer<byte[]> rows) {
        this.table = table;
        this.interval = interval;
        this.notices = notices;
        this.rows = rows;
        nextNotice = Deadline.after(interval);
        if (isWhole) {
            notices.accept("Taking a snapshot of " + table + ".");
        }
    }

    @Override
    public void accept(byte[] row) {
        rows.accept(row);
        count++;
        if (nextNotice.hasPassed()) {
            nextNotice = Deadline.after(interval);
            notices.accept(String.format(Locale.ROOT, "Copied %,d rows of %s so far.", count, table));
        }
    }
}
