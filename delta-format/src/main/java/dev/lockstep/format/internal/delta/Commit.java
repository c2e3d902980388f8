package dev.lockstep.format.internal.delta;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import java.time.Instant;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The origin of a version: its source, its transaction, its time and the sources' positions.
 *
 * @param source the name of the source that made it
 *
 * @param transaction that source's own id, or null where the version is no transaction
 *
 * @param now what {@code now()} is at this version: the latest time so far, since commit times can go back
 *
 * @param positions the source vector: each source's position after this version, in order of name
 */
public record Commit(
        long version,
        String source,
        @Nullable String transaction,
        Instant time,
        Instant now,
        Map<String, String> positions) {
    /** The name of a store's source where it has one. */
    public static final String DEFAULT_SOURCE = "default";

    /** The state of a store that has logged nothing. */
    public static final Commit NONE = new Commit(0, DEFAULT_SOURCE, null, Instant.EPOCH, Instant.EPOCH, Map.of());

    /** Enough for one position in PostgreSQL's log. */
    private static final int USUAL_BYTES = 112;

    /** The commit of the next version. */
    public Commit next(String nextSource, @Nullable String nextTransaction, Instant nextTime, String position) {
        Map<String, String> next = Map.of(nextSource, position);
        if (positions.size() > (positions.containsKey(nextSource) ? 1 : 0)) {
            Map<String, String> all = new TreeMap<>(positions);
            all.put(nextSource, position);
            next = Collections.unmodifiableMap(all);
        }
        return new Commit(
                version + 1, nextSource, nextTransaction, nextTime, nextTime.isAfter(now) ? nextTime : now, next);
    }

    /** The commit of a next version that only moves the clock on. */
    public Commit tick(Instant later) {
        return new Commit(version + 1, source, null, later, later, positions);
    }

    public byte[] encode() {
        ByteSink out = new ByteSink(USUAL_BYTES)
                .putUnsigned(version)
                .putString(shortened(source))
                .putOptionalString(transaction);
        out.putSigned(time.getEpochSecond()).putUnsigned(time.getNano());
        out.putList(
                positions.entrySet(),
                position -> out.putString(shortened(position.getKey())).putString(position.getValue()));
        return (now.equals(time) ? out : out.putSigned(now.getEpochSecond()).putUnsigned(now.getNano())).take();
    }

    /** A source's name as it is stored. The default source's is empty, since most commits name no other. */
    private static String shortened(String name) {
        return name.equals(DEFAULT_SOURCE) ? "" : name;
    }

    private static String nameIn(ByteSource in) {
        String name = in.getString();
        return name.isEmpty() ? DEFAULT_SOURCE : name;
    }

    public static Commit decode(byte[] bytes) {
        ByteSource in = new ByteSource(bytes);
        long version = in.getUnsigned();
        String source = nameIn(in);
        String transaction = in.getOptionalString();
        Instant time = timeIn(in);
        Map<String, String> positions = Collections.unmodifiableMap(in.getMap(() -> nameIn(in), in::getString));
        return new Commit(version, source, transaction, time, in.hasRemaining() ? timeIn(in) : time, positions);
    }

    private static Instant timeIn(ByteSource in) {
        return Instant.ofEpochSecond(in.getSigned(), in.getUnsigned());
    }
}
