package dev.lockstep.spi.internal.source;

import dev.lockstep.spi.source.TableReporter;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The reports that only a live database makes, whose tables no flow defines. Each comes between two transactions, and is durable
 * at once, together with the origin of the table that it is given. None moves the store's position.
 */
public interface ReporterDetails extends TableReporter {
    static ReporterDetails of(TableReporter reporter) {
        return (ReporterDetails) reporter;
    }

    /**
     * Gives followed tables, all at once, {@linkplain TypedTable#redefined new definitions} under which their stored values still stand. The
     * store converts the cells whose bytes differ, and plans the tables' views again. If it cannot convert a column, or a view
     * needs one that it lacks, that table {@linkplain #needsRepair needs a repair} under its new definition.
     */
    void redefine(List<TypedTable> redefined);

    default void redefine(TypedTable redefined) {
        redefine(List.of(redefined));
    }

    /**
     * Says that some columns of a followed table are gone, but that others may soon take their names. They become {@linkplain
     * TypedTable#altered altered}, and the views that read them publish nothing until the table's next snapshot or definition,
     * which repairs or fails them. Its other views go on.
     */
    void awaitColumns(TypedTable table, Set<String> columns, String cause);

    /**
     * Removes rows that the source has dropped with no event, which gives each of the table's views one repair revision. If an
     * interceptor may have redacted the stored values, the table {@linkplain #needsRepair needs a repair} instead.
     *
     * @param isDropped is given each stored row in the table's columns, with a missing cell for each that is not kept. If it
     *     throws, {@link dev.lockstep.spi.source.ChangeWriter#discard} undoes the call.
     */
    void removeRows(TypedTable table, Predicate<byte[]> isDropped, String cause);

    /**
     * Says that the rows of some partitions may have changed with no event. They become {@linkplain
     * TypedTable#stalePartitions stale}: the store removes their rows and passes over their changes. The table is then both
     * followed and wanted, and its views publish nothing until its next snapshot, which holds only the stale partitions.
     *
     * @param mayHaveRows false if the store has never been given a row of theirs, which saves it a pass over the table
     */
    void repairPartitions(TypedTable table, Set<Long> partitions, boolean mayHaveRows, String cause);
}
