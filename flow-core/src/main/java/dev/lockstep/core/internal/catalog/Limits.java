package dev.lockstep.core.internal.catalog;

import dev.lockstep.format.internal.file.JournalWriter;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * How much a store may hold. It keeps them, so that a command given while no engine runs goes by them too.
 *
 * @param retainAge how long a revision stays after it is superseded
 * @param retainBytes how much history stays, over all views
 * @param maxRows the rows of one view
 * @param maxLagBytes the log that is kept for a view that is paused or behind
 */
public record Limits(Duration retainAge, long retainBytes, long maxRows, long maxLagBytes) {
    public static final Duration ANY_AGE = Duration.ofDays(365_000);
    public static final Limits DEFAULT = new Limits(Duration.ofDays(7), 10L << 30, Long.MAX_VALUE, 16L << 30);

    public Limits retaining(Duration age, long bytes) {
        return new Limits(age, bytes, maxRows, maxLagBytes);
    }

    public Limits withMaxRows(long rows) {
        return new Limits(retainAge, retainBytes, rows, maxLagBytes);
    }

    public Limits withMaxLag(long bytes) {
        return new Limits(retainAge, retainBytes, maxRows, bytes);
    }

    /** History goes a file at a time, so a file is a small part of what is retained. */
    public long segmentBytes() {
        return partOf(retainBytes);
    }

    /** Lag is measured in whole files of the log. */
    public long logSegmentBytes() {
        return partOf(maxLagBytes);
    }

    private static long partOf(long bytes) {
        return Math.max(512, Math.min(bytes / 32, JournalWriter.MAX_SEGMENT_BYTES));
    }

    /** A part of the retained age, within bounds. */
    public Duration ageOver(int parts, Duration least, Duration most) {
        return Collections.max(List.of(least, Collections.min(List.of(retainAge.dividedBy(parts), most))));
    }

    void write(ByteSink out) {
        out.putUnsigned(retainAge.toMillis())
                .putUnsigned(retainBytes)
                .putUnsigned(maxRows)
                .putUnsigned(maxLagBytes);
    }

    static Limits read(ByteSource in) {
        return new Limits(Duration.ofMillis(in.getUnsigned()), in.getUnsigned(), in.getUnsigned(), in.getUnsigned());
    }
}
