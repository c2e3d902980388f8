package dev.lockstep.format;

import java.util.List;
import java.util.Optional;

/** The columns of a view or a table. Those of a view are fixed for the life of its identity. */
public interface Columns {
    List<String> names();

    /** The type as SQL writes it, such as {@code numeric(12,2)}. */
    String type(int index);

    boolean isNullable(int index);

    /** The columns that tell rows apart: none where there is at most one row, and absent where rows may repeat. */
    Optional<List<String>> key();
}
