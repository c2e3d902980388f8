package dev.lockstep.core.internal.ingest;

import static java.util.Objects.requireNonNull;

import dev.lockstep.core.internal.catalog.StoredTable;
import dev.lockstep.core.internal.hooks.Interceptors;
import dev.lockstep.core.internal.hooks.TableHooks;
import dev.lockstep.format.internal.catalog.Caveat;
import dev.lockstep.transaction.internal.FlowTransaction;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Makes the resolvers that write into one source's open transaction, and keeps those of its followed tables. */
final class TableResolvers {
    private final FlowTransaction open;
    private final Interceptors interceptors;
    private final Function<StoredTable, List<Caveat>> caveats;
    /** By number, the tables as they were when their resolvers were made. */
    private final Map<Integer, StoredTable> resolved = new HashMap<>();
    /** By number, and null for a table that is not followed. */
    private @Nullable TableResolver[] followed = {};

    TableResolvers(FlowTransaction open, Interceptors interceptors, Function<StoredTable, List<Caveat>> caveats) {
        this.open = open;
        this.interceptors = interceptors;
        this.caveats = caveats;
    }

    /** @param tables all of the source's, in the order of their numbers */
    void follow(List<StoredTable> tables, Predicate<StoredTable> isFollowed) {
        followed = Arrays.copyOf(
                followed, tables.isEmpty() ? 0 : tables.get(tables.size() - 1).number() + 1);
        for (StoredTable table : tables) {
            StoredTable known = resolved.put(table.number(), table);
            if (!isFollowed.test(table)) {
                followed[table.number()] = null;
            } else if (followed[table.number()] == null || !resolvesAlike(requireNonNull(known), table)) {
                followed[table.number()] = create(table).lacking(table.stalePartitions());
            }
        }
    }

    private static boolean resolvesAlike(StoredTable known, StoredTable table) {
        return known.name().equals(table.name())
                && known.layout().equals(table.layout())
                && known.stalePartitions().equals(table.stalePartitions());
    }

    @Nullable
    TableResolver followed(int table) {
        return followed[table];
    }

    TableResolver create(StoredTable table) {
        Optional<TableHooks> hooks = interceptors
                .forTable(table.name(), table.layout().schema())
                .map(own -> own.formerly(
                        table.formerNames().table(), table.formerNames().aliases()));
        return new TableResolver(table.name(), table.layout(), open.source(table.number()), hooks)
                .tolerating(() -> caveats.apply(table));
    }

    void endTransaction() {
        for (TableResolver table : followed) {
            if (table != null) {
                table.endTransaction();
            }
        }
    }
}
