package dev.lockstep.core.internal.catalog;

import static dev.lockstep.format.internal.row.Projection.NO_ORIGIN;

import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.spi.internal.source.Redefinition;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Lays out a table's next definition. A column stays in its slot if it continues an old one whose cells keep their bytes. */
public final class LayoutChange {
    private final TableLayout before;
    private final TypedTable next;
    private final Redefinition redefinition;

    /** Where the values of a new column lie in the old rows. */
    public record Origin(int slot, CellConversion conversion) {}

    public LayoutChange(TableLayout before, TypedTable next) {
        this.before = before;
        this.next = next;
        this.redefinition = next.redefinition()
                .orElseGet(() -> Redefinition.byName(before.schema(), schema(), "the table has been copied again"));
    }

    public TypedTable next() {
        return next;
    }

    Redefinition redefinition() {
        return redefinition;
    }

    public String cause() {
        return redefinition.cause();
    }

    private Schema schema() {
        return next.relation().schema();
    }

    /** The table under its next name and in one of this change's layouts. */
    public StoredTable applyTo(StoredTable table, TableLayout layout) {
        Map<String, String> renames = successors();
        redefinition.heirs().forEach((name, heir) -> renames.put(name, heir.orElse(name)));
        return table.with(layout).renamed(next.redefinition().isPresent() ? next.name() : table.name(), renames);
    }

    /** Describes the change to the table's views. */
    TableRedefinition between(StoredTable old, StoredTable laidOut) {
        StoredTable after = applyTo(laidOut, laidOut.layout());
        return new TableRedefinition(
                old,
                after,
                successors(),
                redefinition.heirs(),
                redefinition.renamedLabels(),
                redefinition.collations(),
                cause());
    }

    /** By old column, the new one that continues it. */
    private Map<String, String> successors() {
        Map<String, String> successors = new HashMap<>();
        for (String column : schema().names()) {
            int old = oldIndexOf(column);
            if (old >= 0) {
                successors.putIfAbsent(before.schema().names().get(old), column);
            }
        }
        return successors;
    }

    private int oldIndexOf(String column) {
        String former = redefinition.formerNames().get(column);
        return former == null ? -1 : before.schema().names().indexOf(former);
    }

    /** Empty for a column that is new, or whose old cells say nothing of its values. */
    private Optional<Origin> originOf(Column column) {
        int old = oldIndexOf(column.name());
        if (before.version() == 0 || old < 0 || before.slots().get(old) == NO_ORIGIN) {
            return Optional.empty();
        }
        Column was = before.schema().columns().get(old);
        return CellConversion.between(
                        was.type(), column.type(), redefinition.renamedLabels().getOrDefault(column.name(), Map.of()))
                .filter(unused -> !before.altered().contains(was.name()))
                .map(conversion -> new Origin(before.slots().get(old), conversion));
    }

    /** The layout of a new snapshot, which gets its version as it is committed. */
    public TableLayout ofSnapshot() {
        return layOut(true, 0);
    }

    /**
     * The layout in which the stored rows go on. A column that is not kept takes no new slot, so that adding one changes no row.
     * It is empty if the rows lack the values of a column that is kept.
     */
    public Optional<TableLayout> inPlace() {
        List<Integer> stored = before.storedSlots();
        boolean hasAllValues = schema().columns().stream()
                .filter(column -> !next.omitted().contains(column.name()))
                .allMatch(column -> originOf(column)
                        .filter(origin -> stored.contains(origin.slot()))
                        .isPresent());
        return hasAllValues ? Optional.of(layOut(false, before.version())) : Optional.empty();
    }

    /** The layout of a table whose stored rows are of no use under its next definition. */
    public TableLayout withoutValues() {
        List<String> names = schema().names();
        return new TableLayout(
                schema(),
                Collections.nCopies(names.size(), NO_ORIGIN),
                before.width(),
                before.version(),
                next.origin(),
                Set.of(),
                Set.copyOf(names));
    }

    private TableLayout layOut(boolean placesOmitted, long version) {
        List<Integer> slots = new ArrayList<>();
        int width = before.version() == 0 ? 0 : before.width();
        for (Column column : schema().columns()) {
            Optional<Integer> same = originOf(column)
                    .filter(origin -> origin.conversion().keepsBytes() && !slots.contains(origin.slot()))
                    .map(Origin::slot);
            if (same.isPresent()) {
                slots.add(same.get());
            } else {
                slots.add(placesOmitted || !next.omitted().contains(column.name()) ? width++ : NO_ORIGIN);
            }
        }
        return new TableLayout(schema(), slots, width, version, next.origin(), next.altered(), next.omitted());
    }

    /** Whether the stored rows or their keys have other bytes in a layout from {@link #inPlace}. */
    public boolean rewritesRows(TableLayout after) {
        return !before.altered().isEmpty()
                || !before.storedSlots().equals(after.storedSlots())
                || !hasSameKeySlots(after);
    }

    /** Whether each stored row stays under its key in a layout from {@link #inPlace}. A row without a key is its own. */
    public boolean keepsKeys(TableLayout after) {
        return after.schema().key().isPresent() && hasSameKeySlots(after);
    }

    private boolean hasSameKeySlots(TableLayout after) {
        return before.storedSchema().key().equals(after.storedSchema().key());
    }

    /** For each slot of a layout from {@link #inPlace}, where its values come from, unless it holds none. */
    public List<Optional<Origin>> origins(TableLayout after) {
        List<Integer> fillers = after.fillers();
        return IntStream.range(0, after.width())
                .mapToObj(slot -> Optional.of(fillers.get(slot))
                        .filter(column -> column != NO_ORIGIN)
                        .flatMap(column -> originOf(schema().columns().get(column))))
                .toList();
    }
}
