package dev.lockstep.spi.function;

import java.util.List;

/**
 * Names a source table in which a {@link StatefulOperator} looks up rows, and the columns that it reads of them. The store
 * captures the table and keeps those columns, as if the view's SQL had named them. The table must have a primary key.
 *
 * <pre>{@code
 * static final LookupTable CUSTOMERS = LookupTable.of("shop.customers", "region", "credit_limit");
 * }</pre>
 *
 * @param name the table as SQL writes it, with or without its schema
 * @param columns their exact names. They have the types that the source gives them.
 */
public record LookupTable(String name, List<String> columns) {
    /** Copies the list. */
    public LookupTable {
        columns = List.copyOf(columns);
    }

    /** The same as the constructor, without a list. */
    public static LookupTable of(String name, String... columns) {
        return new LookupTable(name, List.of(columns));
    }
}
