package dev.lockstep.format.internal.type;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;

/** The rules by which text is ordered and cased. It holds all that is needed to apply them without the source. */
public record Collation(String name) {
    public static final Collation CODE_POINT = new Collation("C");

    public void write(ByteSink out) {
        out.putString(name);
    }

    public static Collation read(ByteSource in) {
        return new Collation(in.getString());
    }
}
