package dev.lockstep.revisions.internal;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.SchemaCodec;
import dev.lockstep.format.internal.type.Schema;
import java.util.UUID;

/**
 * What is fixed when a view is activated.
 *
 * @param basis the version of its revision 0, or {@link #NO_BASIS} while a table that it reads waits for its snapshot
 */
public record ViewDescriptor(String name, UUID identity, Schema schema, long basis) {
    public static final long NO_BASIS = 0;

    public boolean hasBasis() {
        return basis != NO_BASIS;
    }

    public long versionOf(long revision) {
        return basis + revision;
    }

    public long revisionAt(long version) {
        return version - basis;
    }

    public void write(ByteSink out) {
        SchemaCodec.write(schema, out.putString(name).putUuid(identity));
        out.putUnsigned(basis);
    }

    public static ViewDescriptor read(ByteSource in) {
        return new ViewDescriptor(in.getString(), in.getUuid(), SchemaCodec.readSchema(in), in.getUnsigned());
    }
}
