package dev.lockstep.format.internal.delta;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a version came from.
 *
 * @param transaction the source's own id, or null where the version is no transaction
 * @param sourceVector each source's position after this version
 */
public record Commit(long version, @Nullable String transaction, Instant time, List<String> sourceVector) {
    /** The state of a store that has logged nothing. */
    public static final Commit NONE = new Commit(0, null, Instant.EPOCH, List.of());

    public byte[] encode() {
        ByteSink out = new ByteSink().putUnsigned(version).putOptionalString(transaction);
        out.putSigned(time.getEpochSecond()).putUnsigned(time.getNano());
        return out.putList(sourceVector, out::putString).take();
    }

    public static Commit decode(byte[] bytes) {
        ByteSource in = new ByteSource(bytes);
        return new Commit(
                in.getUnsigned(),
                in.getOptionalString(),
                Instant.ofEpochSecond(in.getSigned(), in.getUnsigned()),
                in.getList(in::getString));
    }
}
