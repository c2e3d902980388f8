package dev.lockstep.core.internal.catalog;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.SchemaCodec;
import dev.lockstep.format.internal.type.RelationName;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What a table and its columns were called before the source renamed them, since a flow may still use those names.
 *
 * @param table oldest first
 * @param columns by former name, the present name of each column that is still there
 */
public record FormerNames(List<RelationName> table, Map<String, String> columns) {
    static final FormerNames NONE = new FormerNames(List.of(), Map.of());

    public FormerNames {
        table = List.copyOf(table);
        columns = Collections.unmodifiableMap(new TreeMap<>(columns));
    }

    /** @param successors by old column, the new one */
    FormerNames after(RelationName oldName, RelationName newName, Map<String, String> successors) {
        Map<String, String> next = new TreeMap<>();
        columns.forEach((former, old) -> {
            if (successors.containsKey(old)) {
                next.put(former, successors.get(old));
            }
        });
        successors.forEach((old, present) -> {
            if (!old.equals(present)) {
                next.put(old, present);
            }
        });
        next.entrySet().removeIf(names -> names.getKey().equals(names.getValue()));
        return new FormerNames(
                Stream.concat(table.stream(), Stream.of(oldName))
                        .filter(name -> !name.equals(newName))
                        .distinct()
                        .toList(),
                next);
    }

    void write(ByteSink out) {
        out.putList(table, name -> SchemaCodec.write(name, out));
        out.putList(columns.entrySet(), names -> out.putString(names.getKey()).putString(names.getValue()));
    }

    static FormerNames read(ByteSource in) {
        return new FormerNames(in.getList(() -> SchemaCodec.readName(in)), in.getMap(in::getString, in::getString));
    }
}
