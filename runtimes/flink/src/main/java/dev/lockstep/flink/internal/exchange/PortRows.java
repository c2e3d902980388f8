package dev.lockstep.flink.internal.exchange;

import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.VersionedChanges;
import dev.lockstep.format.internal.row.ByteSource;
import java.util.PriorityQueue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one port's parcels, by version and then in the order of their arrival. No sender removes a row before it has
 * added it, and so neither does this merge.
 */
public final class PortRows implements VersionedChanges {
    /** A parcel, which is loaded only when its turn comes. */
    private static final class Source implements Comparable<Source> {
        final int arrival;
        final int start;
        final Supplier<byte[]> parcel;
        long version;

        @Nullable
        ByteSource rest;

        Source(int arrival, Parcel.Rows head, Supplier<byte[]> parcel) {
            this.arrival = arrival;
            this.start = head.start();
            this.version = head.firstVersion();
            this.parcel = parcel;
        }

        ByteSource rest() {
            if (rest == null) {
                rest = new ByteSource(parcel.get());
                rest.skip(start);
                rest.getUnsigned();
            }
            return rest;
        }

        @Override
        public int compareTo(Source other) {
            return version == other.version
                    ? Integer.compare(arrival, other.arrival)
                    : Long.compare(version, other.version);
        }
    }

    private final PriorityQueue<Source> sources = new PriorityQueue<>();
    private int arrivals;
    private long version;
    private long weight;
    private byte[] row = {};

    void add(Parcel.Rows head, Supplier<byte[]> parcel) {
        sources.add(new Source(arrivals++, head, parcel));
    }

    public boolean advance() {
        return advanceThrough(Long.MAX_VALUE);
    }

    /** Moves to the next row, unless there is none up to a version. */
    public boolean advanceThrough(long last) {
        Source source = sources.peek();
        if (source == null || source.version > last) {
            return false;
        }
        ByteSource rest = source.rest();
        version = source.version;
        weight = rest.getSigned();
        row = rest.getBytes();
        long following = rest.hasRemaining() ? rest.getUnsigned() : -1;
        if (following != version) {
            sources.remove();
            source.version = following;
            if (following >= 0) {
                sources.add(source);
            }
        }
        return true;
    }

    @Override
    public @Nullable Change next() {
        return advance() ? Change.of(row, weight) : null;
    }

    @Override
    public long version() {
        return version;
    }

    public long weight() {
        return weight;
    }

    public byte[] row() {
        return row;
    }
}
