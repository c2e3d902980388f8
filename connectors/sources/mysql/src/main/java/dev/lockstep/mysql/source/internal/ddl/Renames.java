package dev.lockstep.mysql.source.internal.ddl;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.SchemaCodec;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.mysql.ddl.internal.MySqlTable;
import dev.lockstep.mysql.ddl.internal.TokenCursor;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * What a stored table and its columns are called at a place in the log. It needs no definition, so it can follow a table that waits
 * for a repair through statements of any kind.
 *
 * @param previousTable the name that the table has last left
 * @param columns by stored name, the last name of each column that has been renamed
 * @param dropped the stored names of the columns that are gone. One that takes such a column's last name stands in for it.
 * @param lastDrop when the last of them went, in seconds by the server's clock
 */
public record Renames(
        RelationName table,
        Optional<RelationName> previousTable,
        Map<String, String> columns,
        Set<String> dropped,
        long lastDrop) {
    public Renames {
        columns = Collections.unmodifiableMap(new TreeMap<>(columns));
        dropped = Collections.unmodifiableSet(new TreeSet<>(dropped));
    }

    public static Renames none(RelationName table) {
        return new Renames(table, Optional.empty(), Map.of(), Set.of(), 0);
    }

    /** What remains to be known once the store has the present names. */
    public Renames settled() {
        return new Renames(table, previousTable, Map.of(), Set.of(), 0);
    }

    Renames after(NameTransfer transfer) {
        Optional<RelationName> left = transfer.name().equals(table) ? previousTable : Optional.of(table);
        return new Renames(transfer.name(), left.filter(unused -> !transfer.isReplaced()), columns, dropped, lastDrop);
    }

    /** The names after the actions of an ALTER TABLE, which all refer to the columns as they were before it. */
    public Renames after(TokenCursor actions, List<String> stored, long seconds) {
        Map<String, String> renamed = new HashMap<>(columns);
        Set<String> gone = new HashSet<>(dropped);
        for (TokenCursor action : actions.items()) {
            if (action.take("rename column", "change column", "change")) {
                action.take("if exists");
                List<String> holders = holdersOf(action.name(), stored);
                action.take("to");
                String name = action.name();
                holders.forEach(column -> renamed.put(column, name));
            } else if (action.take("drop column") || (action.take("drop") && atColumn(action))) {
                action.take("if exists");
                gone.addAll(holdersOf(action.name(), stored));
            }
        }
        renamed.entrySet().removeIf(names -> names.getKey().equals(names.getValue()));
        return new Renames(table, previousTable, renamed, gone, gone.equals(dropped) ? lastDrop : seconds);
    }

    private static boolean atColumn(TokenCursor dropped) {
        return !MySqlTable.atConstraint(dropped) && !dropped.at("partition", "system versioning");
    }

    /** The stored column that has a name, and the dropped ones for which it stands in. */
    private List<String> holdersOf(String name, List<String> stored) {
        return stored.stream()
                .filter(column -> lastNameOf(column).equalsIgnoreCase(name))
                .toList();
    }

    public String lastNameOf(String stored) {
        return columns.getOrDefault(stored, stored);
    }

    /** By its present name, the stored name of each column that is still there. */
    public Map<String, String> survivors(List<String> stored, MySqlTable now) {
        Map<String, String> formerNames = new HashMap<>();
        stored.stream()
                .filter(column -> !dropped.contains(column))
                .forEach(column -> spelled(lastNameOf(column), now).ifPresent(name -> formerNames.put(name, column)));
        return formerNames;
    }

    /** The same with the columns that stand in for dropped ones, which only a snapshot can fill. */
    public Map<String, String> successors(TypedTable stored, MySqlTable now) {
        List<String> names = stored.relation().schema().names();
        Map<String, String> formerNames = survivors(names, now);
        for (String column : names) {
            if (!formerNames.containsValue(column) && !stored.omitted().contains(column)) {
                spelled(column, now)
                        .or(() -> spelled(lastNameOf(column), now))
                        .filter(name -> !formerNames.containsKey(name)
                                || stored.omitted().contains(formerNames.get(name)))
                        .ifPresent(name -> formerNames.put(name, column));
            }
        }
        return formerNames;
    }

    private static Optional<String> spelled(String name, MySqlTable table) {
        return table.names().stream().filter(name::equalsIgnoreCase).findFirst();
    }

    void write(ByteSink out) {
        SchemaCodec.write(table, out);
        out.putList(previousTable.stream().toList(), name -> SchemaCodec.write(name, out));
        out.putList(columns.entrySet(), names -> out.putString(names.getKey()).putString(names.getValue()));
        out.putList(dropped, out::putString).putSigned(lastDrop);
    }

    static Renames read(ByteSource in) {
        return new Renames(
                SchemaCodec.readName(in),
                in.getOptional(() -> SchemaCodec.readName(in)),
                in.getMap(in::getString, in::getString),
                Set.copyOf(in.getList(in::getString)),
                in.getSigned());
    }
}
