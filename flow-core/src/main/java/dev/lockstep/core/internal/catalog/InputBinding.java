package dev.lockstep.core.internal.catalog;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;

/** What a name in a view's plan is bound to, for the life of the view. */
public sealed interface InputBinding {
    /**
     * A captured table.
     *
     * @param reads the names of the columns that the plan reads
     * @param slots the slot of each column that the view knows. It is empty until the view has its basis.
     */
    record Table(int number, Set<String> reads, List<Integer> slots) implements InputBinding {
        public Table {
            reads = Collections.unmodifiableSet(new TreeSet<>(reads));
            slots = List.copyOf(slots);
        }
    }

    record Parent(UUID identity) implements InputBinding {}

    default void write(ByteSink out) {
        if (this instanceof Table table) {
            out.putByte(0).putUnsigned(table.number()).putList(table.reads(), out::putString);
            out.putList(table.slots(), slot -> out.putSigned(slot));
        } else if (this instanceof Parent parent) {
            out.putByte(1).putUuid(parent.identity());
        }
    }

    static InputBinding read(ByteSource in) {
        return in.getByte() == 0
                ? new Table(
                        in.getCount(), Set.copyOf(in.getList(in::getString)), in.getList(() -> (int) in.getSigned()))
                : new Parent(in.getUuid());
    }
}
