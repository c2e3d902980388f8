package dev.lockstep.core.internal.catalog;

import dev.lockstep.format.internal.collation.Collation;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.SchemaCodec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Writes each distinct collation of a catalog once, since many views share one and its weights can be large. */
final class CollationCodec {
    private final List<Collation> seen = new ArrayList<>();

    void write(Collation collation, ByteSink out) {
        int index = seen.indexOf(collation);
        out.putSigned(index);
        if (index < 0) {
            SchemaCodec.write(collation, out);
            seen.add(collation);
        }
    }

    Collation read(ByteSource in) {
        int index = (int) in.getSigned();
        if (index >= 0) {
            return seen.get(index);
        }
        Collation collation = SchemaCodec.readCollation(in);
        seen.add(collation);
        return collation;
    }

    void writeColumns(Map<String, Collation> columns, ByteSink out) {
        out.putList(
                new TreeMap<>(columns).entrySet(), column -> write(column.getValue(), out.putString(column.getKey())));
    }

    Map<String, Collation> readColumns(ByteSource in) {
        return in.getMap(in::getString, () -> read(in));
    }
}
