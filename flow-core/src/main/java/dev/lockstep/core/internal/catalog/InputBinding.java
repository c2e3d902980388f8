package dev.lockstep.core.internal.catalog;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.plan.internal.Lists;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a name in a view's plan is bound to, for the life of the view. */
public sealed interface InputBinding {
    /**
     * A captured table. The view knows its columns by the names that they had at activation.
     *
     * @param reads the present names of the columns that the plan reads
     * @param slots the slot of each column that the view knows. It is empty until the view has its basis.
     * @param laterNames by the view's name for a column, the names that it has had since, oldest first
     */
    record Table(int number, Set<String> reads, List<Integer> slots, Map<String, List<String>> laterNames)
            implements InputBinding {
        public Table {
            reads = Collections.unmodifiableSet(new TreeSet<>(reads));
            slots = List.copyOf(slots);
            laterNames = Collections.unmodifiableMap(new TreeMap<>(laterNames));
        }

        /** The name that one of the view's columns has in the table now, or had when it was dropped. */
        public String presentName(String column) {
            List<String> names = namesOf(column);
            return names.get(names.size() - 1);
        }

        private List<String> namesOf(String column) {
            return Lists.concat(List.of(column), laterNames.getOrDefault(column, List.of()));
        }

        /**
         * Gives each of the view's columns the table's column that has the earliest of the names which it has had. The view then
         * equals its own SQL wherever that still runs, and follows a swap. Without one, it follows its column through a rename.
         */
        Table following(List<String> columns, TableRedefinition change) {
            List<String> present = change.after().layout().schema().names();
            Map<String, List<String>> later = new TreeMap<>();
            Set<String> stillRead = new TreeSet<>();
            for (String column : columns) {
                String last = presentName(column);
                List<String> known = namesOf(column);
                // The names after one that is taken again belong to a column that the view has left.
                List<String> names = known.stream()
                        .filter(name -> present.contains(name) || change.heirs().containsKey(name))
                        .findFirst()
                        .map(name -> Lists.concat(
                                known.subList(0, known.indexOf(name) + 1),
                                change.heirs().getOrDefault(name, Optional.empty()).stream()
                                        .toList()))
                        .orElseGet(() -> Lists.concat(
                                known,
                                Stream.ofNullable(change.successors().get(last)).toList()));
                String next = names.get(names.size() - 1);
                if (names.size() > 1) {
                    later.put(column, List.copyOf(names.subList(1, names.size())));
                }
                if (reads.contains(last)) {
                    stillRead.add(next);
                }
            }
            return new Table(number, stillRead, slots, later);
        }

        /** @param columns by the view's names for them */
        Table reading(Set<String> columns) {
            return new Table(
                    number, columns.stream().map(this::presentName).collect(Collectors.toSet()), slots, laterNames);
        }

        Table at(List<Integer> newSlots) {
            return new Table(number, reads, newSlots, laterNames);
        }
    }

    record Parent(UUID identity) implements InputBinding {}

    default void write(ByteSink out) {
        if (this instanceof Table table) {
            out.putByte(0).putUnsigned(table.number()).putList(table.reads(), out::putString);
            out.putList(table.slots(), slot -> out.putSigned(slot));
            out.putList(
                    table.laterNames().entrySet(),
                    column -> out.putString(column.getKey()).putList(column.getValue(), out::putString));
        } else if (this instanceof Parent parent) {
            out.putByte(1).putUuid(parent.identity());
        }
    }

    static InputBinding read(ByteSource in, int format) {
        return in.getByte() == 0
                ? new Table(
                        in.getCount(),
                        Set.copyOf(in.getList(in::getString)),
                        in.getList(() -> (int) in.getSigned()),
                        format < 4 ? Map.of() : in.getMap(in::getString, () -> in.getList(in::getString)))
                : new Parent(in.getUuid());
    }
}
