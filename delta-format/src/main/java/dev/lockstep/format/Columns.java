package dev.lockstep.format;

import java.util.List;
import java.util.Optional;

/** The columns of a view or a table. A view keeps its names, but a {@link Repair} may change the rest. */
public interface Columns {
    List<String> names();

    /** The type as SQL writes it, such as {@code numeric(12,2)}. */
    String type(int index);

    boolean isNullable(int index);

    /** The labels of an enum, or of an array's enum elements, in their order. Other types have none. */
    default List<String> labels(int index) {
        return List.of();
    }

    /** The columns that tell rows apart: none where there is at most one row, and absent where rows may repeat. */
    Optional<List<String>> key();
}
