package dev.lockstep.core.internal.catalog.activation;

import dev.lockstep.core.internal.catalog.StoredTable;
import dev.lockstep.core.internal.catalog.ViewInputs;
import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.plan.internal.Lists;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * How a source's catalog differs from a stored table, before the source has reported the migration. That is the usual state at a
 * start after a stop. Only the source knows what was renamed, so the renames here are guesses.
 *
 * @param present the table as the source has it now
 */
record UnreportedChanges(StoredTable stored, Relation present) {
    private List<Column> storedColumns() {
        return stored.layout().schema().columns().stream()
                .filter(column -> !column.equals(Relation.PARTITION)
                        && !stored.layout().altered().contains(column.name()))
                .toList();
    }

    /** Whether a name may mean another column at the source than in the store. A column that is added last changes none. */
    boolean exist() {
        List<Column> known = storedColumns();
        List<Column> now = present.schema().columns().stream()
                .filter(column -> !stored.layout().altered().contains(column.name()))
                .toList();
        return stored.layout().version() > 0
                && (!stored.name().equals(present.name())
                        || now.size() < known.size()
                        || IntStream.range(0, known.size())
                                .anyMatch(i ->
                                        !known.get(i).name().equals(now.get(i).name())
                                                || !known.get(i)
                                                        .type()
                                                        .equals(now.get(i).type())));
    }

    /** By its stored name, the likely name of each column that is left. A name that is new in the place of one that is gone is a rename. */
    Map<String, String> likelyNames() {
        List<String> known = Lists.map(storedColumns(), Column::name);
        List<String> now = present.schema().names();
        Map<String, String> names = new HashMap<>();
        int place = 0;
        for (String column : known) {
            if (now.contains(column)) {
                names.put(column, column);
                place = now.indexOf(column) + 1;
            } else if (place < now.size() && !known.contains(now.get(place))) {
                names.put(column, now.get(place++));
            }
        }
        return names;
    }

    /** What each enum has become that differs, but has as many labels as before. */
    Map<Type, Type> likelyRenamedEnums() {
        Map<Type, Type> renamed = new LinkedHashMap<>();
        Map<String, String> names = likelyNames();
        for (Column column : storedColumns()) {
            Type known = column.type().scalar();
            ViewInputs.columnOf(present.schema(), names.getOrDefault(column.name(), column.name()))
                    .map(now -> now.type().scalar())
                    .filter(now -> known.kind() == Kind.ENUM
                            && !now.equals(known)
                            && now.labels().size() == known.labels().size())
                    .ifPresent(now -> renamed.put(known, now));
        }
        return renamed;
    }

    /** Whether a table of another name is likely the stored one: it has all its columns, and most under the same names. */
    boolean isLikelyRenamed() {
        Map<String, String> names = likelyNames();
        long unchanged = names.entrySet().stream()
                .filter(name -> name.getKey().equals(name.getValue()))
                .count();
        return names.size() == storedColumns().size() && 2 * unchanged >= names.size();
    }
}
