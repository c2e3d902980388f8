package dev.lockstep.core.internal.catalog;

import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.format.internal.file.AtomicFile;
import dev.lockstep.format.internal.file.FileKind;
import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.SchemaCodec;
import dev.lockstep.format.internal.type.RelationName;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The caveats of a store's tables, for the queries that have neither a source nor a flow to ask. */
public record StoredCaveats(Path folder) {
    public List<Caveat> read() {
        return document().read().map(in -> in.getList(() -> read(in))).orElse(List.of());
    }

    /** Replaces those of some tables. */
    public void update(Map<RelationName, List<Caveat>> learned) {
        List<Caveat> before = read();
        List<Caveat> after = Stream.concat(
                        before.stream().filter(caveat -> !learned.containsKey(caveat.table())),
                        learned.values().stream().flatMap(List::stream))
                .toList();
        if (!Set.copyOf(after).equals(Set.copyOf(before))) {
            ByteSink out = new ByteSink();
            document().write(out.putList(after, caveat -> write(caveat, out)));
        }
    }

    private AtomicFile document() {
        return new AtomicFile(folder.resolve("caveats"), FileKind.CAVEATS);
    }

    private static void write(Caveat caveat, ByteSink out) {
        SchemaCodec.write(caveat.table(), out.putString(caveat.hazard().name()));
        out.putList(new TreeSet<>(caveat.columns()), out::putString).putString(caveat.cause());
    }

    private static Caveat read(ByteSource in) {
        return new Caveat(
                Caveat.Hazard.valueOf(in.getString()),
                SchemaCodec.readName(in),
                Set.copyOf(in.getList(in::getString)),
                in.getString());
    }
}
