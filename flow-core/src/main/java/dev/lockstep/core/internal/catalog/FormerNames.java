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
 * @param aliases by name, the earlier names of every column that has had it. A view that knows one of those reads whichever
 *     column has the name now, so an entry outlives its column.
 */
public record FormerNames(List<RelationName> table, Map<String, String> columns, Map<String, List<String>> aliases) {
    static final FormerNames NONE = new FormerNames(List.of(), Map.of(), Map.of());

    public FormerNames {
        table = List.copyOf(table);
        columns = Collections.unmodifiableMap(new TreeMap<>(columns));
        aliases = Collections.unmodifiableMap(new TreeMap<>(aliases));
    }

    /** @param successors by old column, the new one */
    FormerNames after(RelationName oldName, RelationName newName, Map<String, String> successors) {
        Map<String, String> next = new TreeMap<>();
        columns.forEach((former, old) -> {
            if (successors.containsKey(old)) {
                next.put(former, successors.get(old));
            }
        });
        Map<String, List<String>> nextAliases = new TreeMap<>(aliases);
        successors.forEach((old, present) -> {
            if (!old.equals(present)) {
                next.put(old, present);
                nextAliases.put(
                        present,
                        Stream.of(List.of(old), aliasesOf(old), aliasesOf(present))
                                .flatMap(List::stream)
                                .filter(name -> !name.equals(present))
                                .distinct()
                                .toList());
            }
        });
        next.entrySet().removeIf(names -> names.getKey().equals(names.getValue()));
        return new FormerNames(
                Stream.concat(table.stream(), Stream.of(oldName))
                        .filter(name -> !name.equals(newName))
                        .distinct()
                        .toList(),
                next,
                nextAliases);
    }

    private List<String> aliasesOf(String column) {
        return aliases.getOrDefault(column, List.of());
    }

    void write(ByteSink out) {
        out.putList(table, name -> SchemaCodec.write(name, out));
        out.putList(columns.entrySet(), names -> out.putString(names.getKey()).putString(names.getValue()));
        out.putList(
                aliases.entrySet(), names -> out.putString(names.getKey()).putList(names.getValue(), out::putString));
    }

    static FormerNames read(ByteSource in) {
        return new FormerNames(
                in.getList(() -> SchemaCodec.readName(in)),
                in.getMap(in::getString, in::getString),
                in.getMap(in::getString, () -> in.getList(in::getString)));
    }
}
